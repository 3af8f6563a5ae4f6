import { History } from "lucide-react";
import { navigate } from "../app/navigation";
import { Ago, ClusterIcon, healthLook, Name, State, Tag } from "../components/Badges";
import { Meter } from "../components/Meter";
import type { Column } from "../components/Table";
import { useProviderTitle } from "../create/providers";
import { type Cluster, type ClusterStatus, useStatus } from "../ipc";
import { displayName, formatNumber } from "../lib/format";
import { useNow } from "../lib/hooks";
import { formatLabels } from "../lib/labels";
import { gapOf, nodeTotal, staleSince, withoutAddress } from "../lib/status";
import { operationLook, useOpenOperation } from "../operations/states";
import { CostCell } from "./Cost";

export const COLUMNS: Column[] = [
  { title: "Cluster" },
  { title: "Health", width: "22%" },
  { title: "Version", width: "100px" },
  { title: "Nodes ready", width: "98px" },
  { title: "CPU", width: "13.5%" },
  { title: "Memory", width: "13.5%" },
];

/** For a fleet that has a cluster at a cloud. */
export const COLUMNS_WITH_COST: Column[] = [
  { title: "Cluster" },
  { title: "Health", width: "19%" },
  { title: "Version", width: "100px" },
  { title: "Nodes ready", width: "88px" },
  { title: "CPU", width: "11.5%" },
  { title: "Memory", width: "11.5%" },
  { title: "A month", width: "96px", numeric: true },
];

/** Without a cluster, the blank row that stands in while its page loads. */
export function FleetRow({ cluster, withCost }: { cluster: Cluster | undefined; withCost: boolean }) {
  if (cluster) return <ClusterRow cluster={cluster} withCost={withCost} />;
  return (
    <tr>
      <td colSpan={(withCost ? COLUMNS_WITH_COST : COLUMNS).length} className="faint">
        Loading…
      </td>
    </tr>
  );
}

function ClusterRow({ cluster, withCost }: { cluster: Cluster; withCost: boolean }) {
  const status = useStatus(cluster);
  const now = useNow();
  const stale = status && staleSince(status, now);
  const provider = useProviderTitle(cluster);
  const below = [cluster.alias && cluster.name, formatLabels(cluster.labels)].filter(Boolean).join(" · ");
  return (
    // The name's button is the keyboard's way in; its click rises to the row.
    <tr
      className="clickable"
      data-stale={Boolean(stale)}
      onClick={() => navigate({ screen: "cluster", id: cluster.id })}
    >
      <td>
        <div className="row">
          <ClusterIcon cluster={cluster} />
          <div className="grow">
            <div className="row tight">
              <button type="button" className="strong clip">
                <Name text={displayName(cluster)} />
              </button>
              {cluster.hub && <Tag tone="accent">Hub</Tag>}
            </div>
            <div className="sub clip" title={below}>
              {below}
            </div>
          </div>
        </div>
      </td>
      <HealthCell cluster={cluster} status={status} />
      <td title={[status?.version, provider].filter(Boolean).join("\n")}>
        <div className="figure clip">
          {status?.version?.replace(/[-+].*/, "") ?? <span className="faint">Unknown</span>}
        </div>
        <div className="sub clip">{provider}</div>
      </td>
      {status?.observedAt ? (
        <Figures status={status} stale={stale} />
      ) : (
        <td colSpan={3} className="faint">
          No figures yet
        </td>
      )}
      {withCost && <CostCell cluster={cluster} />}
    </tr>
  );
}

function HealthCell({ cluster, status }: { cluster: Cluster; status: ClusterStatus | null }) {
  const operation = useOpenOperation(cluster.id);
  const reason = operation ? `${operationLook(operation).word}: ${operation.title}` : status?.reason;
  return (
    <td>
      <State look={healthLook(cluster, status?.health)} />
      <div className="sub clip" title={reason ?? undefined}>
        {reason && withoutAddress(reason, cluster)}
      </div>
    </td>
  );
}

function Figures({ status, stale }: { status: ClusterStatus; stale: string | null }) {
  const total = nodeTotal(status);
  const { ready } = status.nodes;
  return (
    <>
      <td className="figure">
        {total === null || ready === null ? (
          <span className="faint">{gapOf("nodes", status.notAllowed)}</span>
        ) : (
          <>
            {formatNumber(ready)} <span className="faint">/ {formatNumber(total)}</span>
          </>
        )}
        {stale && (
          <div className="sub age">
            <History />
            <span className="unseen">Last read </span>
            <Ago at={stale} />
          </div>
        )}
      </td>
      {(["cpuMillis", "memoryBytes"] as const).map((resource) => (
        <td key={resource} className="figure">
          <Meter resource={resource} usage={status[resource]} notAllowed={status.notAllowed} />
        </td>
      ))}
    </>
  );
}
