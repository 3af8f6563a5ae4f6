import { confirmOnce, type DrainPlan, type DrainProgress, type ObjectRef } from "../ipc";
import { nameOf } from "./subject";

export const DRAIN_MINUTES = 10;
const PAUSE_MS = 2000;

export type DrainEnd = "drained" | "stopped" | "timed-out";

/** Asks for the evictions until no pod is left, the user stops it, or the time is up. */
export async function drain(
  object: ObjectRef,
  plan: DrainPlan,
  stop: AbortSignal,
  onProgress: (progress: DrainProgress) => void,
): Promise<DrainEnd> {
  const send = confirmOnce({ what: `Drain ${nameOf(object)}`, signal: stop });
  let deadline: number | undefined;
  while (!stop.aborted) {
    const progress = await send("node_drain", { object, plan });
    onProgress(progress);
    if (progress.left.length === 0) return "drained";
    // From the first answer, because the production prompt may have stood open for long.
    deadline ??= Date.now() + DRAIN_MINUTES * 60_000;
    await pause(stop);
    if (Date.now() >= deadline) return "timed-out";
  }
  return "stopped";
}

function pause(stop: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, stop.aborted ? 0 : PAUSE_MS);
    stop.addEventListener("abort", end);
    function end() {
      clearTimeout(timer);
      stop.removeEventListener("abort", end);
      resolve();
    }
  });
}
