import { Tag } from "../components/Badges";
import { Notice } from "../components/Notice";
import { Section } from "../components/Page";
import type { Resource } from "../ipc";

export function ResourceList({ title, resources }: { title: string; resources: Resource[] }) {
  if (resources.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="card divided rows" aria-label={title}>
        {resources.map(({ kind, id, name, billed }) => (
          <li key={`${kind}/${id}`} className="row selectable">
            <span className="grow breaks" title={id}>
              {name}
            </span>
            {billed && <Tag tone="warn">Billed</Tag>}
            <span className="muted">{kind}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function PlanNotes({ notes }: { notes: string[] }) {
  return notes.map((note) => <Notice key={note} tone="warn" title={note} />);
}
