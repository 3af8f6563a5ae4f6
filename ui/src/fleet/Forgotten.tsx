import { Undo2 } from "lucide-react";
import { outdateCloud } from "../cloud/queries";
import { Ago } from "../components/Badges";
import { Button } from "../components/Button";
import { Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { Price } from "../components/Price";
import { toast, toastError } from "../components/Toasts";
import { useCostsNothing, useIsUnbilled, useProviderTitle } from "../create/providers";
import { type Cluster, useCommand, useReply } from "../ipc";
import { displayName } from "../lib/format";
import { CostAge } from "./Cost";

export function Forgotten() {
  const query = useReply("cluster_forgotten", {});
  const clusters = query.data;
  const costsNothing = useCostsNothing();
  // Showing nothing would say that nothing is billed.
  if (query.isError)
    return (
      <Section title="Forgotten">
        <Loaded query={query}>{() => null}</Loaded>
      </Section>
    );
  if (!clusters?.length) return null;
  const title = clusters.every(costsNothing) ? "Forgotten" : "Forgotten, still billed";
  return (
    <Section title={title} note="These may still be running. Restore one to watch or destroy it.">
      <ul className="card divided forgotten" aria-label={title}>
        {clusters.map((cluster) => (
          <Item key={cluster.id} cluster={cluster} />
        ))}
      </ul>
    </Section>
  );
}

function Item({ cluster }: { cluster: Cluster }) {
  const isUnbilled = useIsUnbilled(cluster.cloud?.account);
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
      {cluster.cloud && !isUnbilled && (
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
