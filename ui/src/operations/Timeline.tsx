import { State } from "../components/Badges";
import { Button } from "../components/Button";
import { FieldError } from "../components/Field";
import { Bar } from "../components/Meter";
import { toastError } from "../components/Toasts";
import { type Operation, type Progress, type StepReport, useCommand } from "../ipc";
import { formatBytes, formatDuration } from "../lib/format";
import { isActive, stepLook } from "./states";

export function Timeline({ operation }: { operation: Operation }) {
  if (operation.steps.length === 0) return null;
  return (
    <ol className="card timeline" aria-label="Steps of the operation">
      {operation.steps.map((step) => (
        <Step key={step.id} operation={operation} step={step} />
      ))}
    </ol>
  );
}

function Step({ operation, step }: { operation: Operation; step: StepReport }) {
  const agree = useCommand("operation_agree", { onError: toastError });
  const look = stepLook(operation, step);
  const live = isActive(operation);
  const took =
    step.state === "done" &&
    step.startedAt &&
    step.finishedAt &&
    formatDuration(step.startedAt, step.finishedAt);
  const note = [
    step.attempts > 1 && `attempt ${step.attempts}`,
    took || (step.state !== "pending" && look.word),
  ];
  return (
    <li data-state={step.state}>
      <State look={look} iconOnly />
      <div className="grow stack">
        <div className="row">
          <span className="grow breaks">{step.title}</span>
          <span className="faint">{note.filter(Boolean).join(" · ")}</span>
        </div>
        {live && step.state === "running" && step.progress && (
          <Transfer title={step.title} progress={step.progress} />
        )}
        {live && step.state === "waiting" && step.question && (
          <div className="ask stack" role="alert" ref={reveal}>
            <p className="selectable breaks">{withFingerprints(step.question.text)}</p>
            <div>
              <Button
                variant="primary"
                small
                busy={agree.isPending}
                onClick={() => agree.mutate({ id: operation.id, step: step.id })}
              >
                {step.question.agree}
              </Button>
            </div>
          </div>
        )}
        {step.error && step.error.code !== "cancelled" && step.error.message !== operation.error?.message && (
          <FieldError error={step.error} />
        )}
      </div>
    </li>
  );
}

/** In a long plan, the question may be far down the page. */
function reveal(element: HTMLElement | null) {
  element?.scrollIntoView?.({ block: "nearest" });
}

function Transfer({ title, progress: { done, total } }: { title: string; progress: Progress }) {
  const text = total ? `${formatBytes(done)} of ${formatBytes(total)}` : formatBytes(done);
  return (
    <div
      role="progressbar"
      aria-label={title}
      aria-valuenow={total ? done : undefined}
      aria-valuemax={total ?? undefined}
      aria-valuetext={text}
    >
      {total ? <Bar share={done / total} warnWhenHigh={false} /> : null}
      <span className="sub">{text}</span>
    </div>
  );
}

/** A fingerprint is compared letter by letter, so I and l must differ. */
function withFingerprints(text: string) {
  return [...text.split(/(SHA256:\S+)/).entries()].map(([index, part]) =>
    index % 2 === 1 ? <code key={index}>{part}</code> : part,
  );
}
