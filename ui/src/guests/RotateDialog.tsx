import { ActionDialog } from "../cluster/ProviderActions";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded, Notice } from "../components/Notice";
import { type CredentialUser, useCommand, useReply } from "../ipc";
import { GrantDialog } from "./GrantDialog";
import type { GuestProps } from "./parts";

const ROTATE_ACTION = "rotate-credential";

export function RotateDialog({ credential, onClose }: GuestProps) {
  const { id, guest, delivery, created } = credential;
  const rotate = useCommand("guest_rotate");
  if (created) return <ClusterRotation user={created} onClose={onClose} />;
  if (rotate.data) {
    return (
      <GrantDialog title={`Rotated the credential of ${guest}`} credential={rotate.data} onClose={onClose} />
    );
  }
  return (
    <Dialog
      title={`Rotate the credential of ${guest}?`}
      onClose={onClose}
      actions={
        <Button variant="danger" busy={rotate.isPending} onClick={() => rotate.mutate({ id })}>
          Rotate
        </Button>
      }
    >
      <p>
        A new token is made
        {delivery && `, and the copy in ${credential.deliveredTo ?? "its manager"} is replaced`}.
      </p>
      <Notice tone="warn" title="The old token stops working at once.">
        {delivery
          ? `The manager of ${guest} then restarts Kubernetes on its nodes. Until the cloud provider and storage driver have restarted too, ${guest} cannot manage its load balancers and volumes.`
          : `Until ${guest} has the new kubeconfig, it cannot manage its load balancers and volumes.`}
      </Notice>
      <ErrorNotice error={rotate.error} />
    </Dialog>
  );
}

/** A created cluster is given its new token by an operation. */
function ClusterRotation({ user: { id, name }, onClose }: { user: CredentialUser; onClose: () => void }) {
  const cluster = useReply("cluster_get", { id });
  const inventory = useReply("cluster_inventory", { id }, { fresh: true });
  const action = inventory.data?.actions.find((each) => each.id === ROTATE_ACTION);
  if (cluster.data && action)
    return <ActionDialog cluster={cluster.data} action={action} onClose={onClose} />;
  return (
    <Dialog wide title={`Rotate the credential of ${name}`} onClose={onClose}>
      <Loaded query={cluster}>
        {() => (
          <Loaded query={inventory} waiting="Asking the cluster…">
            {() => (
              <Notice tone="warn" title="It cannot be rotated now.">
                Open {name}, and finish or mend what is pending there.
              </Notice>
            )}
          </Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}
