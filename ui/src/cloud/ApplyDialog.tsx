import { navigateLater } from "../app/navigation";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Loaded } from "../components/Notice";
import { toast } from "../components/Toasts";
import { useIsUnbilled } from "../create/providers";
import { type ClusterSpec, call, type Resource, useAction, useReply } from "../ipc";
import { PlanSteps } from "../operations/PlanSteps";
import { PlanNotes, ResourceList } from "../operations/ResourceList";
import { outdateCloud } from "./queries";
import { ReviewPrice } from "./ReviewPrice";

type Props = { title: string; spec: ClusterSpec; dismiss?: string; onClose: () => void; onDone?: () => void };

/** Shows the plan and the price of a spec for an existing cluster, and applies it. */
export function ApplyDialog({ title, spec, dismiss, onClose, onDone = onClose }: Props) {
  const review = useReply("spec_review", { spec }, { fresh: true });
  const apply = useAction(async (removes: Resource[]) => {
    const go = navigateLater();
    const id = await call("spec_apply", { spec, removes });
    if (id) return go({ screen: "operations", id });
    toast(`${spec.name} already matches this spec`);
    outdateCloud();
    onDone();
  });
  const isUnbilled = useIsUnbilled(spec.account);
  const removes = review.data?.plan.removes ?? [];
  return (
    <Dialog
      wide
      title={title}
      dismiss={dismiss}
      onClose={onClose}
      actions={
        <Button
          variant={removes.length > 0 ? "danger" : "primary"}
          disabled={!review.isSuccess}
          busy={apply.isPending}
          onClick={() => apply.mutate(removes)}
        >
          Apply changes
        </Button>
      }
    >
      <ErrorNotice error={apply.error} />
      <Loaded query={review} waiting="Working out the plan…">
        {(loaded) => (
          <>
            <ReviewPrice review={loaded} isChange itemised={false} isUnbilled={isUnbilled} />
            <ResourceList title="Will be removed" resources={removes} isUnbilled={isUnbilled} />
            <PlanNotes notes={loaded.plan.notes} />
            <PlanSteps plan={loaded.plan} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
