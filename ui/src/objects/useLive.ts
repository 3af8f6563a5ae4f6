import { replaceEqualDeep } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { type AppError, asAppError } from "../ipc";
import { Signal } from "../lib/signal";

const PAUSE_MS = 3000;
const OVERDUE_MS = 10_000;

export type Live<Data> = {
  /** The last answer, and when it came. */
  last?: { data: Data; at: number };
  /** Why the latest reading failed. */
  error: AppError | null;
  /** The last answer is too old to pass as the present. */
  overdue: boolean;
};

const changed = new Signal();

/** After a change, so that it shows without the usual pause. */
export const readAgain = (): void => changed.emit();

/**
 * Reads again and again while the window is visible. The answer lives in the component alone and not in
 * the query cache, so it may be secret. To read something else, give the component another key.
 */
export function useLive<Data>(read: () => Promise<Data>): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({ error: null, overdue: false });
  const latestRead = useEffectEvent(read);

  useEffect(() => {
    let round = 0;
    let answeredAt = Date.now();
    let next: ReturnType<typeof setTimeout> | undefined;

    async function refresh() {
      clearTimeout(next);
      const mine = ++round;
      try {
        const data = await latestRead();
        if (mine !== round) return;
        const at = Date.now();
        answeredAt = at;
        setLive(({ last }) => ({
          last: { data: replaceEqualDeep(last?.data, data), at },
          error: null,
          overdue: false,
        }));
      } catch (cause) {
        if (mine !== round) return;
        setLive((before) => ({ ...before, error: asAppError(cause) }));
      }
      next = setTimeout(() => document.hidden || refresh(), PAUSE_MS);
    }

    // By the clock, because timers stand still while the computer sleeps.
    function checkAge() {
      if (Date.now() - answeredAt < OVERDUE_MS) return;
      setLive((before) => (before.overdue ? before : { ...before, overdue: true }));
    }

    function onVisibility() {
      checkAge();
      if (!document.hidden) refresh();
    }

    refresh();
    const watch = setInterval(checkAge, 1000);
    const unsubscribe = changed.subscribe(refresh);
    document.addEventListener("visibilitychange", onVisibility);
    return () => {
      round += 1;
      clearTimeout(next);
      clearInterval(watch);
      unsubscribe();
      document.removeEventListener("visibilitychange", onVisibility);
    };
  }, []);

  return live;
}

export const isStale = ({ last, error, overdue }: Live<unknown>): boolean =>
  last !== undefined && (error !== null || overdue);
