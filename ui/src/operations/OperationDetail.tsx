import { Pencil, RotateCw, Undo2 } from "lucide-react";
import { useState } from "react";
import { navigate } from "../app/navigation";
import { Ago, State } from "../components/Badges";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { useProvider } from "../create/providers";
import { DiagnosticsButton } from "../desktop/Help";
import { call, type Operation, useAction, useCommand } from "../ipc";
import { formatDuration } from "../lib/format";
import { BackupOffer } from "../vault/BackupOffer";
import { ResourceList } from "./ResourceList";
import { operationLook } from "./states";
import { Timeline } from "./Timeline";
import "./operations.css";

export function OperationDetail({ operation }: { operation: Operation }) {
  const { id, state, kind, startedAt, finishedAt, canRetry, leftovers, steps } = operation;
  const [rollingBack, setRollingBack] = useState(false);
  const steer = useAction((command: "operation_retry" | "operation_cancel") => call(command, { id }));
  const isUnbilled = useProvider(operation.spec)?.isUnbilled === true;
  const swept = state === "rolled-back" || (state === "succeeded" && kind === "destroy");
  const done = steps.filter((step) => step.state === "done").length;
  const showsProgress = steps.length > 1 && (state === "running" || canRetry);

  return (
    <article className="stack loose" aria-label={operation.title}>
      <header className="row">
        <div className="grow">
          <h2 className="operation-title clip" title={operation.title}>
            {operation.title}
          </h2>
          <p className="muted">
            Started <Ago at={startedAt} />
            {finishedAt && ` · took ${formatDuration(startedAt, finishedAt)}`}
            {showsProgress && ` · ${done} of ${steps.length} steps done`}
          </p>
        </div>
        <span role="status">
          <State look={operationLook(operation)} />
        </span>
        {state === "running" && (
          <Button busy={steer.isPending} onClick={() => steer.mutate("operation_cancel")}>
            Cancel
          </Button>
        )}
      </header>
      {operation.error?.code !== "cancelled" && <ErrorNotice error={operation.error} />}
      {state === "interrupted" && !operation.error && (
        <Notice tone="warn" title="Keelyard was closed while this was running.">
          Retry goes on from where it stopped.
        </Notice>
      )}
      {(canRetry || operation.canRollBack) && (
        <div className="row">
          {canRetry && (
            <Button
              variant="primary"
              icon={RotateCw}
              busy={steer.isPending}
              onClick={() => steer.mutate("operation_retry")}
            >
              Retry
            </Button>
          )}
          {canRetry && (kind === "create" || kind === "change") && (
            <Button icon={Pencil} onClick={() => navigate({ screen: "create", retry: operation.spec })}>
              Edit and retry
            </Button>
          )}
          {operation.canRollBack && (
            <Button icon={Undo2} onClick={() => setRollingBack(true)}>
              Roll back…
            </Button>
          )}
          {state === "failed" && <DiagnosticsButton />}
        </div>
      )}
      <ErrorNotice error={steer.error} />
      {kind === "create" && <BackupOffer operation={operation} />}
      <Timeline operation={operation} />
      <ResourceList title="Still there" resources={leftovers} isUnbilled={isUnbilled} />
      {swept && kind !== "change" && kind !== "action" && leftovers.length === 0 && (
        <Notice tone="good" title="Nothing is left.">
          The provider was asked again, and lists nothing for this cluster.
        </Notice>
      )}
      {rollingBack && <RollBackDialog operation={operation} onClose={() => setRollingBack(false)} />}
    </article>
  );
}

function RollBackDialog({ operation, onClose }: { operation: Operation; onClose: () => void }) {
  const rollBack = useCommand("operation_roll_back", { onSuccess: onClose });
  return (
    <Dialog
      title={`Roll back “${operation.title}”?`}
      dismiss="Keep it"
      onClose={onClose}
      actions={
        <Button
          variant="danger"
          busy={rollBack.isPending}
          onClick={() => rollBack.mutate({ id: operation.id })}
        >
          Roll back
        </Button>
      }
    >
      <p>What this operation made is removed again. Nothing that was there before it is touched.</p>
      <ErrorNotice error={rollBack.error} />
    </Dialog>
  );
}
