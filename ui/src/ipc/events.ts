import { Channel, invoke } from "@tauri-apps/api/core";
import { useEffect, useEffectEvent } from "react";
import type { AppEvent } from "./generated";

type Listener = (event: AppEvent) => void;

const listeners = new Set<Listener>();

export async function subscribe(): Promise<void> {
  const channel = new Channel<AppEvent>((event) => {
    for (const listener of [...listeners]) listener(event);
  });
  await invoke("subscribe", { channel });
}

/** Returns the function that stops listening. */
export function onAppEvent(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useAppEvent(listener: Listener): void {
  const latest = useEffectEvent(listener);
  useEffect(() => onAppEvent((event) => latest(event)), []);
}
