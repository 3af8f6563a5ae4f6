import { navigate } from "../app/navigation";
import { Ago, ClusterIcon, healthLook, State, Tag } from "../components/Badges";
import { Meter } from "../components/Meter";
import type { Column } from "../components/Table";
import { useProviderTitle } from "../create/providers";
import { type Cluster, type ClusterStatus, useStatus } from "../ipc";
import { displayName, formatNumber } from "../lib/format";
import { useNow } from "../lib/hooks";
import { formatLabels } from "../lib/labels";
import { gapOf, nodeTotal, staleSince } from "../lib/status";

export const COLUMNS: Column[] = [
  { title: "Cluster" },
  { title: "Health", width: "21%" },
  { title: "Version", width: "9.5%" },
  { title: "Nodes", width: "10.5%" },
  { title: "CPU", width: "11.5%" },
  { title: "Memory", width: "11.5%" },
  { title: "Provider", width: "11.5%" },
];

/** Without a cluster, the blank row that stands in while its page loads. */
export function FleetRow({ cluster }: { cluster: Cluster | undefined }) {
  if (cluster) return <ClusterRow cluster={cluster} />;
  return (
    <tr>
      <td colSpan={COLUMNS.length} className="faint">
        Loading…
      </td>
    </tr>
  );
}

function ClusterRow({ cluster }: { cluster: Cluster }) {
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
              <button type="button" className="strong clip" title={displayName(cluster)}>
                {displayName(cluster)}
              </button>
              {cluster.hub && <Tag tone="accent">Hub</Tag>}
            </div>
            <div className="sub clip" title={below}>
              {below}
            </div>
          </div>
        </div>
      </td>
      <td>
        <State look={healthLook(cluster, status?.health)} />
        <div className="sub clip" title={status?.reason ?? undefined}>
          {status?.reason}
        </div>
      </td>
      {status?.observedAt ? (
        <Figures status={status} stale={stale} />
      ) : (
        <td colSpan={4} className="faint">
          No figures yet
        </td>
      )}
      <td className="muted" title={provider}>
        {provider}
      </td>
    </tr>
  );
}

function Figures({ status, stale }: { status: ClusterStatus; stale: string | null }) {
  const total = nodeTotal(status);
  const { ready } = status.nodes;
  return (
    <>
      <td className="figure" title={status.version ?? undefined}>
        {status.version?.replace(/[-+].*/, "") ?? <span className="faint">Unknown</span>}
        {stale && (
          <div className="sub spill">
            Figures from <Ago at={stale} />
          </div>
        )}
      </td>
      <td className="figure" title="Ready nodes, of all">
        {total === null || ready === null ? (
          <span className="faint">{gapOf("nodes", status.notAllowed)}</span>
        ) : (
          <>
            {formatNumber(ready)} <span className="faint">/ {formatNumber(total)}</span>
          </>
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
