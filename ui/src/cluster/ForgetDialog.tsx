import { useState } from "react";
import { navigate } from "../app/navigation";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { TypedName } from "../components/TypedName";
import { useCostsNothing } from "../create/providers";
import { type Cluster, useCommand } from "../ipc";
import { displayName } from "../lib/format";
import { isAdopted } from "../lib/origin";

export function ForgetDialog({ cluster, onClose }: { cluster: Cluster; onClose: () => void }) {
  const isUnbilled = useCostsNothing()(cluster);
  const forget = useCommand("cluster_forget", {
    onSuccess: () => {
      toast(`Forgot ${displayName(cluster)}`);
      navigate({ screen: "fleet" });
      outdateCloud();
    },
  });
  const [typed, setTyped] = useState("");
  // The vault may hold the only copy of the credential. That of a created cluster is kept.
  const needsName = cluster.marks.production && (isAdopted(cluster) || !cluster.provider);
  const allowed = !needsName || typed.trim() === cluster.name;
  const submit = () => allowed && forget.mutate({ id: cluster.id });
  return (
    <Dialog
      title={`Forget ${displayName(cluster)}?`}
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="danger" disabled={!allowed} busy={forget.isPending}>
          Forget
        </Button>
      }
    >
      {isAdopted(cluster) ? (
        <p>
          Its record and its credential are deleted from this computer's vault. The cluster keeps running, and
          can be connected again from the account {cluster.cloud?.account}.
        </p>
      ) : cluster.provider ? (
        <Notice
          tone="warn"
          title={isUnbilled ? "It keeps running." : "It keeps running, and any bill with it."}
        >
          It moves to {isUnbilled ? "the forgotten clusters" : "“Forgotten, still billed”"} on the fleet, from
          where it can be restored. To be rid of it, destroy it instead.
        </Notice>
      ) : (
        <p>
          Its record and its credential are deleted from this computer's vault. The cluster and your
          kubeconfig files are not touched.
        </p>
      )}
      {needsName && <TypedName name={cluster.name} value={typed} onChange={setTyped} />}
      <ErrorNotice error={forget.error} />
    </Dialog>
  );
}
