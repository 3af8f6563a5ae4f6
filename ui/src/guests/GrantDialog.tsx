import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { Fact } from "../components/Page";
import { useCommand } from "../ipc";
import { formatMoment } from "../lib/format";
import { PlanNotes } from "../operations/ResourceList";
import { canBeSaved, GuestExpiry, type GuestProps, managerName } from "./parts";

/** What the platform really granted, which may be less than was asked for. */
export function GrantDialog({ title, credential, onClose }: GuestProps & { title: string }) {
  const { id, account, namespace, storage, delivery, grant } = credential;
  const save = useCommand("guest_export");
  return (
    <Dialog
      wide
      title={title}
      dismiss="Done"
      onClose={onClose}
      actions={
        canBeSaved(credential) && (
          <Button variant="primary" busy={save.isPending} onClick={() => save.mutate({ id })}>
            Save kubeconfig…
          </Button>
        )
      }
    >
      <dl className="card facts single selectable">
        <Fact title="Issued by">{account}</Fact>
        <Fact title="Namespace">{namespace}</Fact>
        {grant && (
          <>
            <Fact title="Stands for">{grant.subject}</Fact>
            <Fact title="Address">{grant.server}</Fact>
            <Fact title="Issued">{formatMoment(grant.issuedAt)}</Fact>
          </>
        )}
        <Fact title="Expires">
          <GuestExpiry grant={grant} />
          {grant?.expiresAt && <span className="muted">· {formatMoment(grant.expiresAt)}</span>}
        </Fact>
        <Fact title="Storage driver">{storage ? "Allowed" : "Not allowed"}</Fact>
        {delivery && (
          <Fact title="Delivered to">
            {managerName(credential)}, in {delivery.namespace}
          </Fact>
        )}
      </dl>
      <PlanNotes notes={grant?.notes ?? []} />
      {credential.left.map((error) => (
        <ErrorNotice key={error.message} error={error} />
      ))}
      {save.data && (
        <Notice tone="good" title={`Saved ${save.data}`}>
          The file holds the token in plain text. Delete it once the guest has it.
        </Notice>
      )}
      <ErrorNotice error={save.error} />
    </Dialog>
  );
}
