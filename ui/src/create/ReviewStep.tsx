import { Tag } from "../components/Badges";
import { CodeBlock } from "../components/Code";
import { Section } from "../components/Page";
import type { ProviderInfo, Review } from "../ipc";
import { PlanNotes, ResourceList } from "../operations/ResourceList";
import { Caveats } from "./ProviderStep";

export function ReviewStep({ provider, review: { plan, yaml } }: { provider: ProviderInfo; review: Review }) {
  return (
    <>
      <Caveats provider={provider} />
      <div className="columns">
        <Section title="Plan">
          <ol className="card divided rows" aria-label="Plan">
            {plan.steps.map((step, index) => (
              <li key={step.id} className="row">
                <span className="stepper-mark">{index + 1}</span>
                <span className="grow">{step.title}</span>
                {step.irreversible && <Tag tone="warn">Cannot be undone</Tag>}
              </li>
            ))}
            {plan.steps.length === 0 && <li className="muted">Nothing needs to be done.</li>}
          </ol>
        </Section>
        <Section
          title="Spec"
          note={
            <>
              for <code>keelyard apply</code>
            </>
          }
        >
          <CodeBlock text={yaml} />
        </Section>
      </div>
      <ResourceList title="Will be removed" resources={plan.removes} />
      <PlanNotes notes={plan.notes.filter((note) => !provider.caveats.includes(note))} />
    </>
  );
}
