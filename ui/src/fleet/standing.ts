import type { CloudLink, Operation } from "../ipc";
import { signOf } from "../lib/money";

/**
 * How far the last read cost holds beside an open operation. One that was read before anything was ordered
 * is zero, which must not pass for free.
 */
export function costStanding(
  { monthly, checkedAt }: Pick<CloudLink, "monthly" | "checkedAt">,
  operation: Pick<Operation, "finishedAt"> | undefined,
): "settled" | "changing" | "unknown" {
  if (!operation || !monthly) return "settled";
  const { finishedAt } = operation;
  if (finishedAt && checkedAt && Date.parse(checkedAt) >= Date.parse(finishedAt)) return "settled";
  return signOf(monthly) === 0 ? "unknown" : "changing";
}
