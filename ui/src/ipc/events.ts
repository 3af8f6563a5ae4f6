import { Channel, invoke } from "@tauri-apps/api/core";
import { useEffect, useEffectEvent } from "react";
import type { AppEvent, DesktopEvent } from "./generated";

type Listener<Event> = (event: Event) => void;

class Events<Event> {
  private readonly listeners = new Set<Listener<Event>>();

  /** Returns the function that stops listening. */
  readonly on = (listener: Listener<Event>): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  channel(): Channel<Event> {
    return new Channel<Event>((event) => {
      for (const listener of [...this.listeners]) listener(event);
    });
  }
}

const app = new Events<AppEvent>();
const desktop = new Events<DesktopEvent>();

export async function subscribe(): Promise<void> {
  await invoke("subscribe", { channel: app.channel(), desktop: desktop.channel() });
}

function useEvents<Event>(events: Events<Event>, listener: Listener<Event>): void {
  const latest = useEffectEvent(listener);
  useEffect(() => events.on((event) => latest(event)), [events]);
}

export const onAppEvent = app.on;

export const useAppEvent = (listener: Listener<AppEvent>): void => useEvents(app, listener);

export const useDesktopEvent = (listener: Listener<DesktopEvent>): void => useEvents(desktop, listener);
