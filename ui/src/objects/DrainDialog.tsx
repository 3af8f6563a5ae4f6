import { useEffect, useRef, useState } from "react";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { DialogError, Loaded, Notice, Waiting } from "../components/Notice";
import { type DrainPlan, type DrainProgress, refresh, useAction, useReply } from "../ipc";
import { count } from "../lib/format";
import { DRAIN_MINUTES, type DrainEnd, drain } from "./drain";
import { unlessCancelled } from "./subject";
import { type ActionProps, Target } from "./Target";
import { readAgain } from "./useLive";

export function DrainDialog(props: ActionProps) {
  const { object } = props.details;
  const plan = useReply("node_drain_plan", { object }, { fresh: true });
  const [accepted, setAccepted] = useState(false);
  const [progress, setProgress] = useState<DrainProgress | null>(null);
  const [stopping, setStopping] = useState(false);
  const stop = useRef<AbortController>(null);
  useEffect(() => () => stop.current?.abort(), []);

  const run = useAction((shown: DrainPlan) => {
    stop.current = new AbortController();
    return drain(object, shown, stop.current.signal, setProgress).finally(() => {
      readAgain();
      refresh(["object_controls"]);
    });
  });

  function halt() {
    setStopping(true);
    stop.current?.abort();
  }

  // Other pods may have come meanwhile, so going on starts from a new plan.
  function planAgain() {
    run.reset();
    setProgress(null);
    setAccepted(false);
    setStopping(false);
    plan.refetch();
  }

  const error = unlessCancelled(run.error);
  const isPlanning = !progress && !error && !run.isSuccess;
  const shown = plan.isSuccess && !plan.isFetching ? plan.data : undefined;
  const loses = shown !== undefined && shown.lone.length + shown.withLocalData.length > 0;

  function action() {
    if (run.data === "drained") return null;
    if (isPlanning) {
      const isReady = shown && (accepted || !loses);
      return (
        <Button
          variant="danger"
          disabled={!isReady}
          busy={run.isPending}
          onClick={() => shown && run.mutate(shown)}
        >
          Drain
        </Button>
      );
    }
    if (!run.isPending) return <Button onClick={planAgain}>Plan again</Button>;
    return (
      <Button busy={stopping} onClick={halt}>
        Stop
      </Button>
    );
  }

  return (
    <Dialog
      wide
      title={isPlanning ? `Drain ${object.name}?` : `Drain ${object.name}`}
      dismiss={run.isPending ? "Stop and close" : isPlanning ? "Cancel" : "Close"}
      onClose={props.onClose}
      actions={action()}
    >
      <Target {...props} />
      {isPlanning && plan.isFetching && <Waiting>Looking at its pods…</Waiting>}
      {isPlanning && !plan.isFetching && <Loaded query={plan}>{(data) => <Plan plan={data} />}</Loaded>}
      {isPlanning && loses && (
        <Checkbox checked={accepted} onChange={setAccepted}>
          Drain it, and lose what is listed above
        </Checkbox>
      )}
      {progress && <Progress progress={progress} end={run.isPending ? undefined : (run.data ?? "stopped")} />}
      <DialogError error={error} />
    </Dialog>
  );
}

function Plan({ plan: { evicts, lone, withLocalData, stays } }: { plan: DrainPlan }) {
  return (
    <>
      <p>
        {evicts.length === 0
          ? "The node will be cordoned. It has no pod to evict."
          : "The node will be cordoned, and its pods evicted as disruption budgets allow."}
      </p>
      <Pods title="To be evicted" pods={evicts} />
      <Pods title="Left in place: DaemonSets' and static pods" pods={stays} />
      <Lost title="Lost for good, because no controller brings them back" pods={lone} />
      <Lost title="Their emptyDir data is lost" pods={withLocalData} />
    </>
  );
}

function Pods({ title, pods }: { title: string; pods: string[] }) {
  if (pods.length === 0) return null;
  return (
    <details className="drain-pods">
      <summary>
        {title} ({pods.length})
      </summary>
      <Names label={title} pods={pods} />
    </details>
  );
}

function Lost({ title, pods }: { title: string; pods: string[] }) {
  if (pods.length === 0) return null;
  return (
    <Notice tone="warn" title={title}>
      <Names label={title} pods={pods} />
    </Notice>
  );
}

function Names({ label, pods }: { label: string; pods: string[] }) {
  return (
    <ul className="bullets breaks selectable" aria-label={label}>
      {pods.map((pod) => (
        <li key={pod}>{pod}</li>
      ))}
    </ul>
  );
}

function Progress({ progress: { left }, end }: { progress: DrainProgress; end?: DrainEnd }) {
  if (left.length === 0) {
    return (
      <Notice tone="good" title="The node is drained">
        It stays cordoned until you uncordon it.
      </Notice>
    );
  }
  const rest = `${count(left.length, "pod")} left`;
  const how = end === "timed-out" ? `Gave up after ${DRAIN_MINUTES} minutes` : "Stopped";
  return (
    <>
      {end ? (
        <Notice tone="warn" title={`${how}, with ${rest}`}>
          The node stays cordoned. Evictions that were granted still take effect.
        </Notice>
      ) : (
        <Waiting>
          Draining: {rest}. It is tried for up to {DRAIN_MINUTES} minutes.
        </Waiting>
      )}
      <ul className="card divided object-list" aria-label="Pods left">
        {left.map(([pod, why]) => (
          <li key={pod} className="breaks selectable">
            <p className="strong">{pod}</p>
            <p className="sub">{why}</p>
          </li>
        ))}
      </ul>
    </>
  );
}
