import { ReviewPrice } from "../cloud/ReviewPrice";
import { CodeBlock } from "../components/Code";
import { Section } from "../components/Page";
import type { ProviderInfo, Review } from "../ipc";
import { PlanSteps } from "../operations/PlanSteps";
import { PlanNotes, ResourceList } from "../operations/ResourceList";
import { Caveats } from "./ProviderStep";

type Props = { provider: ProviderInfo; review: Review; isNew: boolean; isChange: boolean };

export function ReviewStep({ provider, review, isNew, isChange }: Props) {
  const { plan, yaml } = review;
  return (
    <>
      <div className="stack review-notes">
        <ReviewPrice
          review={review}
          isChange={isChange || review.monthlyBefore !== null}
          itemised
          isUnbilled={provider.isUnbilled}
        />
        <ResourceList title="Will be removed" resources={plan.removes} isUnbilled={provider.isUnbilled} />
        {isNew && <Caveats provider={provider} />}
        <PlanNotes notes={plan.notes.filter((note) => !provider.caveats.includes(note))} />
      </div>
      <div className="columns">
        <Section title="Plan">
          <PlanSteps plan={plan} />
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
    </>
  );
}
