import { Undo2 } from "lucide-react";
import { outdateCloud } from "../cloud/queries";
import { Ago } from "../components/Badges";
import { Button } from "../components/Button";
import { Section } from "../components/Page";
import { Price } from "../components/Price";
import { toast, toastError } from "../components/Toasts";
import { useProviderTitle } from "../create/providers";
import { type Cluster, useCommand, useReply } from "../ipc";
import { displayName } from "../lib/format";
import { CostAge } from "./Cost";

export function Forgotten() {
  const clusters = useReply("cluster_forgotten", {}).data;
  if (!clusters?.length) return null;
  return (
    <Section
      title="Forgotten, still billed"
      note="These may still be running. Restore one to watch or destroy it."
    >
      <ul className="card divided forgotten" aria-label="Forgotten, still billed">
        {clusters.map((cluster) => (
          <Item key={cluster.id} cluster={cluster} />
        ))}
      </ul>
    </Section>
  );
}

function Item({ cluster }: { cluster: Cluster }) {
  const restore = useCommand("cluster_restore", {
    onSuccess: (restored) => {
      toast(`Restored ${displayName(restored)}`);
      outdateCloud();
    },
    onError: toastError,
  });
  return (
    <li className="row">
      <span className="strong clip">{displayName(cluster)}</span>
      <span className="muted grow clip">
        {useProviderTitle(cluster)} · forgotten {cluster.forgottenAt && <Ago at={cluster.forgottenAt} />}
      </span>
      {cluster.cloud && (
        <>
          <CostAge link={cluster.cloud} />
          <Price money={cluster.cloud.monthly} perMonth />
        </>
      )}
      <Button small icon={Undo2} busy={restore.isPending} onClick={() => restore.mutate({ id: cluster.id })}>
        Restore
      </Button>
    </li>
  );
}
