import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { useIsUnbilled } from "../create/providers";
import { type CloudLink, type Cluster, useCommand } from "../ipc";
import { outdateCloud } from "./queries";

type Props = { cluster: Cluster; link: CloudLink; onClose: () => void };

export function DetachDialog({ cluster: { id, name }, link, onClose }: Props) {
  const isUnbilled = useIsUnbilled(link.account);
  const detach = useCommand("cluster_detach", {
    onSuccess: () => {
      toast(`Detached ${name}`);
      navigate({ screen: "cluster", id });
      outdateCloud();
    },
  });
  return (
    <Dialog
      title={`Detach ${name}?`}
      onClose={onClose}
      onSubmit={() => detach.mutate({ id })}
      actions={
        <Button type="submit" variant="primary" busy={detach.isPending}>
          Detach
        </Button>
      }
    >
      <p>
        It stays on the fleet, without its {!isUnbilled && "cost, "}machines and cloud resources. Nothing in
        the account {link.account} is touched{!isUnbilled && ", so the bill goes on"}.
      </p>
      <ErrorNotice error={detach.error} />
    </Dialog>
  );
}
