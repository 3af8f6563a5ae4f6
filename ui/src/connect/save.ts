import { toast } from "../components/Toasts";
import type { ImportOutcome } from "../ipc";
import { count, displayName } from "../lib/format";

export function announceSaved(outcomes: ImportOutcome[]): void {
  const [first, ...others] = outcomes.flatMap(({ cluster }) => cluster ?? []);
  if (first) toast(`Saved ${others.length === 0 ? displayName(first) : count(others.length + 1, "cluster")}`);
}
