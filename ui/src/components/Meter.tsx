import type { Usage } from "../ipc";
import { formatShare } from "../lib/format";
import { loadOf, RESOURCES, type ResourceKey } from "../lib/status";

const HIGH = 0.9;

/** Only a picture: the figure always stands beside it as text. */
export function Bar({ share, warnWhenHigh = true }: { share: number; warnWhenHigh?: boolean }) {
  return (
    <span className="bar" data-high={warnWhenHigh && share >= HIGH} aria-hidden>
      {share > 0 && <span style={{ width: `${Math.min(share, 1) * 100}%` }} />}
    </span>
  );
}

/** In full where the meter has room. */
function Requested() {
  return (
    <>
      <span className="meter-long">requested</span>
      <span className="meter-short">req.</span>
    </>
  );
}

type Props = { resource: ResourceKey; usage: Usage; notAllowed: string[] };

/** How full a resource is, for a table's cell. */
export function Meter({ resource, usage, notAllowed }: Props) {
  const load = loadOf(resource, usage, notAllowed);
  if (typeof load === "string") return <span className="faint">{load}</span>;
  const { format, unit } = RESOURCES[resource];
  const whole = [format(load.allocatable), unit, load.basis].filter(Boolean).join(" ");
  return (
    <div className="meter" title={`${format(load.amount)} of ${whole}`}>
      <div className="clip">
        {formatShare(load.share)}{" "}
        <span className="faint">{load.basis === "used" ? "used" : <Requested />}</span>
      </div>
      <Bar share={load.share} />
    </div>
  );
}
