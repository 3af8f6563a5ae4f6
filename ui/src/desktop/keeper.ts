import { toastError } from "../components/Toasts";
import { asAppError } from "../ipc";

/**
 * Makes a function that runs a draft's writes in order. While one is under way only the latest waits, so
 * typing queues nothing. A failure is told once, not at every key.
 */
export function keeper(): (write: () => Promise<unknown>) => Promise<void> {
  let queue = Promise.resolve();
  let latest: unknown;
  let hasFailed = false;
  return (write) => {
    latest = write;
    queue = queue.then(async () => {
      if (latest !== write) return;
      try {
        await write();
        hasFailed = false;
      } catch (cause) {
        if (!hasFailed) tell(cause);
        hasFailed = true;
      }
    });
    return queue;
  };
}

function tell(cause: unknown) {
  const error = asAppError(cause);
  // Half-typed input, or an import that has just been closed.
  if (error.code === "invalid" || error.code === "not-found") return;
  toastError({ ...error, message: `The draft was not saved. ${error.message}` });
}
