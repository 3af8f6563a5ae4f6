import { useEffect, useId, useSyncExternalStore } from "react";
import { navigate, type Route } from "../app/navigation";
import { Signal } from "../lib/signal";

type Guard = (run: () => void) => void;

const changed = new Signal();
const losses = new Map<string, string>();
let guard: Guard | null = null;

/** Runs what takes the user off this screen, but asks first if a wizard would lose something. */
export const leave: Guard = (run) => (guard ? guard(run) : run());

export const go = (route: Route) => () => leave(() => navigate(route));

/** Decides for `leave`, while the component is mounted. */
export function useLeaveGuard(decide: Guard): void {
  useEffect(() => {
    guard = decide;
    return () => {
      guard = null;
    };
  }, [decide]);
}

/** Tells what leaving would lose, in a sentence, while the component is mounted. */
export function useLoss(loss: string | null): void {
  const id = useId();
  useEffect(() => {
    if (loss === null) return;
    losses.set(id, loss);
    changed.emit();
    return () => {
      losses.delete(id);
      changed.emit();
    };
  }, [id, loss]);
}

export const useToldLoss = (): string | null =>
  useSyncExternalStore(changed.subscribe, () => [...new Set(losses.values())].join(" ") || null);
