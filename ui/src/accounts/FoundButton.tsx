import { useState } from "react";
import { navigate } from "../app/navigation";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { toast, toastError } from "../components/Toasts";
import { useProvider } from "../create/providers";
import { type FoundCluster, useCommand, useReply } from "../ipc";
import { displayName } from "../lib/format";
import { AttachDialog } from "./AttachDialog";

type Props = { account: string; found: FoundCluster; small?: boolean };

/** The way from a cluster in an account to one on the fleet. */
export function FoundButton({ account, found, small }: Props) {
  const { entry } = found;
  const [attaching, setAttaching] = useState(false);
  const provider = useReply("account_list", {}).data?.find(({ name }) => name === account)?.provider ?? null;
  const isManaged = useProvider({ provider })?.isManaged;
  const restore = useCommand("cluster_restore", {
    onSuccess: (restored) => {
      toast(`Restored ${displayName(restored)}`);
      outdateCloud();
    },
    onError: toastError,
  });
  if (entry?.forgotten) {
    return (
      <Button small={small} busy={restore.isPending} onClick={() => restore.mutate({ id: entry.id })}>
        Restore
      </Button>
    );
  }
  if (entry) {
    return (
      <Button small={small} onClick={() => navigate({ screen: "cluster", id: entry.id, tab: "cloud" })}>
        Open
      </Button>
    );
  }
  if (isManaged) {
    return (
      <Button
        small={small}
        onClick={() => navigate({ screen: "connect", cloud: { account, found: found.id } })}
      >
        Connect…
      </Button>
    );
  }
  return (
    <>
      <Button small={small} onClick={() => setAttaching(true)}>
        Attach…
      </Button>
      {attaching && <AttachDialog account={account} found={found} onClose={() => setAttaching(false)} />}
    </>
  );
}
