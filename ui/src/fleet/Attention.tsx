import { FileDiff } from "lucide-react";
import { navigate } from "../app/navigation";
import { Remedy, UpdateFromSource } from "../cluster/Remedies";
import { healthLook, type Look, Name, State } from "../components/Badges";
import { Button, LinkButton } from "../components/Button";
import { Section } from "../components/Page";
import { ALL_CLUSTERS, type Cluster, type Operation, useReply, useStatus } from "../ipc";
import { displayName, formatNumber } from "../lib/format";

import { withoutAddress } from "../lib/status";
import { needsUser, operationLook } from "../operations/states";

const SHOWN = 3;
const CHANGED: Look = { word: "Source changed", icon: FileDiff, tone: "warn" };

export function Attention({ onShowAll }: { onShowAll: () => void }) {
  const query = { ...ALL_CLUSTERS, attention: true, order: "health" as const, limit: SHOWN };
  const page = useReply("cluster_list", { query }).data;
  const operations = useReply("operation_list", {}).data?.filter(needsUser) ?? [];
  if (!page || page.total + operations.length === 0) return null;
  return (
    <Section
      title="Needs attention"
      actions={
        page.total > SHOWN && <LinkButton onClick={onShowAll}>Show all {formatNumber(page.total)}</LinkButton>
      }
    >
      <ul className="card divided attention" aria-label="Needs attention">
        {operations.slice(0, SHOWN).map((operation) => (
          <OperationItem key={operation.id} operation={operation} />
        ))}
        {page.items.map((cluster) => (
          <Item key={cluster.id} cluster={cluster} />
        ))}
      </ul>
    </Section>
  );
}

function Item({ cluster }: { cluster: Cluster }) {
  const status = useStatus(cluster);
  // A changed file is the likely cure for whatever else is wrong, so it comes first.
  const changed = cluster.source?.changed && cluster.source;
  const reason = changed ? `Its context has changed in ${changed.path}.` : status?.reason;
  return (
    <li>
      <State look={changed ? CHANGED : healthLook(cluster, status?.health)} />
      <button
        type="button"
        className="strong clip"
        onClick={() => navigate({ screen: "cluster", id: cluster.id })}
      >
        <Name text={displayName(cluster)} />
      </button>
      <span className="muted clip" title={changed ? changed.path : `${reason} ${status?.action ?? ""}`}>
        {reason && withoutAddress(reason, cluster)}
      </span>
      {changed ? (
        <UpdateFromSource cluster={cluster} />
      ) : (
        <Remedy cluster={cluster} health={status?.health} />
      )}
    </li>
  );
}

function OperationItem({ operation }: { operation: Operation }) {
  const cause = operation.error?.message ?? "It waits for your decision.";
  return (
    <li>
      <State look={operationLook(operation)} />
      <span className="strong clip">{operation.title}</span>
      <span className="muted clip" title={cause}>
        {cause}
      </span>
      <Button small onClick={() => navigate({ screen: "operations", id: operation.id })}>
        Show steps
      </Button>
    </li>
  );
}
