import { useEffect, useState, useSyncExternalStore } from "react";
import { Signal } from "./signal";

const clock = new Signal();
setInterval(() => clock.emit(), 10_000);

/** The time, with a redraw often enough for ages in minutes. */
export function useNow(): number {
  useSyncExternalStore(clock.subscribe, clock.version);
  return Date.now();
}

export function useDebounced<T>(value: T, delayMs: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
