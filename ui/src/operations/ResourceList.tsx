import { Tag } from "../components/Badges";
import { Notice } from "../components/Notice";
import { Section } from "../components/Page";
import type { CloudResource, Resource } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { capitalised } from "../lib/format";
import { formatMoney, formatTotal, NO_PRICE } from "../lib/money";

type Props = { title: string; resources: Resource[]; prices?: CloudResource[]; isUnbilled: boolean };

/** What is billed comes first. */
export function ResourceList({ title, resources, prices, isUnbilled }: Props) {
  if (resources.length === 0) return null;
  // Not by kind: a plan may call a machine what the cloud calls a server.
  const priceOf = ({ id, name }: Resource) =>
    prices?.find((each) => each.id === id && each.name === name)?.monthly ?? null;
  const billed = resources.filter((resource) => resource.billed);
  const total = formatTotal(billed.map(priceOf));
  const share =
    billed.length > 0 && billed.length < resources.length && `${billed.length} of ${resources.length} billed`;
  // Alone after "Will be lost", an amount would read as money that is lost.
  const cost = total
    ? `${share ? "" : "billed at "}${total} a month`
    : prices && billed.length > 0 && NO_PRICE.toLowerCase();
  // A long list scrolls, and may look complete where it is cut.
  const count = resources.length > 5 && `${resources.length} in all`;
  const note = (isUnbilled ? [count] : [share || count, cost]).filter(Boolean).join(", ");
  return (
    <Section title={title} note={capitalised(note)}>
      <ul ref={scrollsByKeyboard} className="card divided rows resource-list" aria-label={title}>
        {[...billed, ...resources.filter((resource) => !resource.billed)].map((resource) => {
          const { kind, id, name } = resource;
          const price = priceOf(resource);
          return (
            <li key={`${kind}/${id}`} className="row selectable">
              <span className="grow breaks" title={id}>
                {name} <span className="muted resource-kind">{kind}</span>
              </span>
              {resource.billed && !isUnbilled && (
                <Tag tone="warn">{price ? `Billed ${formatMoney(price)}` : "Billed"}</Tag>
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export function PlanNotes({ notes }: { notes: string[] }) {
  if (notes.length < 2) return notes.map((note) => <Notice key={note} tone="warn" title={note} />);
  return (
    <Notice tone="warn" title="Before you go on">
      <ul className="bullets plan-notes">
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </Notice>
  );
}
