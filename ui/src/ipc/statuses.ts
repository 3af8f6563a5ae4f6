import { useSyncExternalStore } from "react";
import { Signal } from "../lib/signal";
import type { Cluster, ClusterId, ClusterStatus } from "./generated";

// Kept beside the query cache, so that a status redraws one row and a slow reply cannot undo it.
const live = new Map<ClusterId, ClusterStatus>();
const changed = new Signal();

/** Returns whether any health changed, which can change what a list holds and its order. */
export function recordStatuses(statuses: Array<[ClusterId, ClusterStatus]>): boolean {
  const healthChanged = statuses.some(([id, status]) => live.get(id)?.health !== status.health);
  for (const [id, status] of statuses) live.set(id, status);
  changed.emit();
  return healthChanged;
}

/** The newest status that the window knows of. */
export function useStatus({ id, status: stored }: Cluster): ClusterStatus | null {
  const pushed = useSyncExternalStore(changed.subscribe, () => live.get(id));
  if (!pushed) return stored;
  return stored && Date.parse(stored.checkedAt) > Date.parse(pushed.checkedAt) ? stored : pushed;
}
