import { Bar } from "../components/Meter";
import type { Usage } from "../ipc";
import { formatShare } from "../lib/format";
import { gapOf, loadOf, RESOURCES, type ResourceKey, sourceOf } from "../lib/status";

const TITLES = { capacity: "Capacity", allocatable: "Allocatable", requested: "Requested", used: "Used" };

type Props = { figures: Record<ResourceKey, Usage>; notAllowed: string[]; parts: Array<keyof Usage> };

export function UsageCards({ figures, ...rest }: Props) {
  return (
    <div className="usage-cards">
      {(Object.keys(RESOURCES) as ResourceKey[]).map((resource) => (
        <Card key={resource} resource={resource} usage={figures[resource]} {...rest} />
      ))}
    </div>
  );
}

function Card({
  resource,
  usage,
  notAllowed,
  parts,
}: Omit<Props, "figures"> & { resource: ResourceKey; usage: Usage }) {
  const { title, unit, format } = RESOURCES[resource];
  const load = parts.includes("allocatable") ? loadOf(resource, usage, notAllowed) : null;
  return (
    <section className="card usage" aria-label={title}>
      <h3>
        {title} {unit && <span className="faint">{unit}</span>}
      </h3>
      {load && (
        <>
          {typeof load === "string" ? (
            <p className="usage-load faint">{load}</p>
          ) : (
            <p className="usage-load">
              <span className="usage-share">{formatShare(load.share)}</span>{" "}
              <span className="muted">{load.basis}</span>
            </p>
          )}
          <Bar share={typeof load === "string" ? 0 : load.share} />
        </>
      )}
      <dl>
        {parts.map((part) => {
          const value = usage[part];
          return (
            <div key={part}>
              <dt>{TITLES[part]}</dt>
              <dd className={value === null ? "faint" : undefined}>
                {value === null ? gapOf(sourceOf(resource, part), notAllowed) : format(value)}
              </dd>
            </div>
          );
        })}
      </dl>
    </section>
  );
}
