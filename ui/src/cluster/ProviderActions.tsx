import { useState } from "react";
import { navigate } from "../app/navigation";
import { useCloudView, useInventory } from "../cloud/queries";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Loaded } from "../components/Notice";
import { toast, toastError } from "../components/Toasts";
import { useIsUnbilled } from "../create/providers";
import {
  type ActionTarget,
  type Cluster,
  type ClusterAction,
  type Resource,
  useCommand,
  useReply,
} from "../ipc";
import { PlanSteps } from "../operations/PlanSteps";
import { PlanNotes, ResourceList } from "../operations/ResourceList";

/** Those that are about the whole cluster. */
export function useProviderActions(cluster: Cluster) {
  const query = useInventory(cluster);
  return { query, actions: (query.data?.actions ?? []).filter(({ target }) => !target) };
}

export const actionsOn = (
  actions: ClusterAction[] | undefined,
  { kind, name }: ActionTarget,
): ClusterAction[] => (actions ?? []).filter(({ target }) => target?.kind === kind && target.name === name);

type Props = { cluster: Cluster; action: ClusterAction };

function useAct({ cluster, action }: Props) {
  const act = useCommand("cluster_act", {
    onSuccess: (id) => (id ? navigate({ screen: "operations", id }) : toast("There was nothing to do")),
    onError: toastError,
  });
  /** Nothing is removed but what the user was shown. */
  const start = (removes: Resource[]) => act.mutate({ id: cluster.id, action: action.id, removes });
  return { busy: act.isPending, start };
}

export function ActionButton({ small, ...props }: Props & { small?: boolean }) {
  const { title, description, needsReview } = props.action;
  const [reviewing, setReviewing] = useState(false);
  const { busy, start } = useAct(props);
  return (
    <>
      <Button
        small={small}
        title={description}
        busy={busy}
        onClick={needsReview ? () => setReviewing(true) : () => start([])}
      >
        {needsReview ? `${title}…` : title}
      </Button>
      {reviewing && <ActionDialog {...props} onClose={() => setReviewing(false)} />}
    </>
  );
}

export function ActionDialog({ onClose, ...props }: Props & { onClose: () => void }) {
  const { cluster, action } = props;
  const plan = useReply("cluster_action_plan", { id: cluster.id, action: action.id }, { fresh: true });
  const isUnbilled = useIsUnbilled(cluster.cloud?.account);
  const prices = useCloudView(cluster).data?.resources;
  const { busy, start } = useAct(props);
  return (
    <Dialog
      wide
      title={`${action.title}: ${action.target?.name ?? cluster.name}`}
      onClose={onClose}
      actions={
        <Button
          variant="danger"
          disabled={!plan.isSuccess}
          busy={busy}
          onClick={() => plan.data && start(plan.data.removes)}
        >
          {action.title}
        </Button>
      }
    >
      <p>{action.description}</p>
      <Loaded query={plan} waiting="Working out the plan…">
        {(loaded) => (
          <>
            <PlanNotes notes={loaded.notes} />
            <ResourceList
              title="Will be lost"
              resources={loaded.removes}
              prices={prices}
              isUnbilled={isUnbilled}
            />
            <PlanSteps plan={loaded} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
