import { Tag } from "../components/Badges";
import type { Plan } from "../ipc";

export function PlanSteps({ plan: { steps } }: { plan: Plan }) {
  return (
    <ol className="card divided rows" aria-label="Plan">
      {steps.map((step, index) => (
        <li key={step.id} className="row">
          <span className="stepper-mark">{index + 1}</span>
          <span className="grow">{step.title}</span>
          {step.irreversible && <Tag tone="warn">Cannot be undone</Tag>}
        </li>
      ))}
      {steps.length === 0 && <li className="muted">Nothing needs to be done.</li>}
    </ol>
  );
}
