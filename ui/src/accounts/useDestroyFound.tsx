import { outdateCloud } from "../cloud/queries";
import { DestroyDialog } from "../cluster/DestroyDialog";
import { toastError } from "../components/Toasts";
import { call, type FoundCluster, useAction, useCommand } from "../ipc";

/** Only a record can be destroyed, so a cluster without one is adopted first, and dropped if it is kept. */
export function useDestroyFound(account: string) {
  const open = useAction(
    ({ id, entry }: FoundCluster) =>
      entry
        ? call("cluster_get", { id: entry.id })
        : call("account_connect", { account, found: id, name: "" }),
    { onError: toastError },
  );
  const forget = useCommand("cluster_forget", { onSuccess: outdateCloud, onError: toastError });

  function close() {
    if (open.data && !open.variables.entry) forget.mutate({ id: open.data.id });
    open.reset();
  }

  return {
    begin: open.mutate,
    isBusyWith: ({ id }: FoundCluster) => open.isPending && open.variables.id === id,
    dialog: open.data && <DestroyDialog cluster={open.data} dismiss="Keep it" onClose={close} />,
  };
}
