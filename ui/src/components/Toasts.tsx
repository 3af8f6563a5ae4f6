import { X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { asAppError } from "../ipc";
import { Signal } from "../lib/signal";
import { Button } from "./Button";
import { Notice } from "./Notice";

type Toast = { id: number; tone: "good" | "bad"; title: string; detail?: string };

const SHOWN_MS = 4000;
const MOST = 3;
const changed = new Signal();
let toasts: Toast[] = [];

function show(content: Omit<Toast, "id">): number {
  const id = changed.version();
  const lasting = toasts.filter(({ title, detail }) => detail !== undefined && title !== content.title);
  toasts = [...lasting, { id, ...content }].slice(-MOST);
  changed.emit();
  return id;
}

function dismiss(id: number) {
  toasts = toasts.filter((shown) => shown.id !== id);
  changed.emit();
}

/** With a detail to be read, it stays until dismissed. */
export function toast(title: string, detail?: string): void {
  const id = show({ tone: "good", title, detail });
  if (!detail) setTimeout(() => dismiss(id), SHOWN_MS);
}

/** For a failure that has no place of its own on screen. It stays until dismissed. */
export function toastError(cause: unknown): void {
  const { message, action } = asAppError(cause);
  show({ tone: "bad", title: message, detail: action });
}

export function Toasts() {
  const shown = useSyncExternalStore(changed.subscribe, () => toasts);
  return (
    <div className="toasts" aria-live="polite">
      {shown.map(({ id, tone, title, detail }) => (
        <Notice
          key={id}
          tone={tone}
          title={title}
          actions={
            detail !== undefined && (
              <Button variant="ghost" small icon={X} aria-label="Dismiss" onClick={() => dismiss(id)} />
            )
          }
        >
          {detail}
        </Notice>
      ))}
    </div>
  );
}
