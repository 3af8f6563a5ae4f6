import { History } from "lucide-react";
import { Ago } from "../components/Badges";
import { useIsUnbilled } from "../create/providers";
import { type CloudLink, type Cluster, type FleetCost, useReply } from "../ipc";
import { count } from "../lib/format";
import { useNow } from "../lib/hooks";
import { formatMoney, NO_PRICE } from "../lib/money";
import { useOpenOperation } from "../operations/states";
import { costStanding } from "./standing";

/** Costs are read about once an hour. */
const STALE_AFTER_MS = 2 * 3_600_000;

export const useFleetCost = () => useReply("fleet_cost", {}).data;

/** When the cost was read, if that is long ago. */
export function CostAge({ link: { checkedAt } }: { link: CloudLink }) {
  const now = useNow();
  if (!checkedAt || now - Date.parse(checkedAt) <= STALE_AFTER_MS) return null;
  return (
    <span className="sub age">
      <History />
      <span className="unseen">Cost read </span>
      <Ago at={checkedAt} />
    </span>
  );
}

export function CostCell({ cluster: { id, cloud: link } }: { cluster: Cluster }) {
  const operation = useOpenOperation(id);
  const isUnbilled = useIsUnbilled(link?.account);
  if (!link || isUnbilled) {
    return (
      <td
        className="numeric cost faint"
        title={link ? "It runs on your own hardware." : "It is attached to no cloud account."}
      >
        –
      </td>
    );
  }
  const standing = costStanding(link, operation);
  if (standing === "unknown") return <td className="numeric cost faint">Not known yet</td>;
  return (
    <td className="numeric cost">
      {link.monthly ? formatMoney(link.monthly) : <span className="sub">{NO_PRICE}</span>}
      {standing === "changing" ? <div className="sub">May change</div> : <CostAge link={link} />}
    </td>
  );
}

export function FleetTotal({ cost: { monthly, unpriced } }: { cost: FleetCost }) {
  if (monthly.length === 0) return null;
  return (
    <span
      className="muted clip"
      role="status"
      aria-label="Fleet cost"
      title="Forgotten clusters are included."
    >
      <span className="figure">{monthly.map(formatMoney).join(" + ")}</span> a month
      {unpriced > 0 && `, and ${count(unpriced, "cluster")} without a price`}
    </span>
  );
}
