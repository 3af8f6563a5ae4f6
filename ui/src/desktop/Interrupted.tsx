import { CirclePause, X } from "lucide-react";
import { useState } from "react";
import { navigate, useRoute } from "../app/navigation";
import { Button } from "../components/Button";
import { toastError } from "../components/Toasts";
import { call, type OperationId, useAction, useReply } from "../ipc";

/** Stands above the fleet while an operation that was cut off waits to be resumed. */
export function Interrupted() {
  const { route } = useRoute();
  const [dismissed, setDismissed] = useState<OperationId[]>([]);
  const waiting = (useReply("operation_list", {}).data ?? []).filter(
    ({ id, state }) => state === "interrupted" && !dismissed.includes(id),
  );
  const show = (id: OperationId) => navigate({ screen: "operations", id });
  const resume = useAction((id: OperationId) => call("operation_retry", { id }).then(() => id), {
    onSuccess: show,
    onError: toastError,
  });

  const [first, ...others] = waiting;
  if (!first || route.screen !== "fleet") return null;
  const subject = others.length === 0 ? `“${first.title}” was` : `${waiting.length} operations were`;
  return (
    <aside className="banner interrupted" aria-label="Interrupted">
      <CirclePause />
      <span className="clip">
        {subject} interrupted. Whatever was ordered at a cloud keeps running and stays billed.
      </span>
      {others.length === 0 && first.canRetry && (
        <Button variant="primary" small busy={resume.isPending} onClick={() => resume.mutate(first.id)}>
          Resume
        </Button>
      )}
      <Button small onClick={() => show(first.id)}>
        Look first
      </Button>
      <Button
        variant="ghost"
        small
        icon={X}
        aria-label="Hide this until the next start"
        onClick={() => setDismissed([...dismissed, ...waiting.map(({ id }) => id)])}
      />
    </aside>
  );
}
