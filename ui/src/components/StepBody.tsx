import { type ReactNode, useEffect, useRef } from "react";
import { focusFirstField } from "../lib/focus";

type Props = {
  className?: string;
  /** It is on screen, with its fields. */
  ready?: boolean;
  children: ReactNode;
};

/** A wizard's page. As it appears, its first field takes the focus; without one, the page itself does. */
export function StepBody({ className = "", ready = true, children }: Props) {
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!ready) return;
    // A long list draws its rows in a second pass.
    queueMicrotask(() => {
      const box = body.current;
      if (!box || box.contains(document.activeElement) || focusFirstField(box)) return;
      box.tabIndex = 0;
      box.focus();
    });
  }, [ready]);
  return (
    <div ref={body} className={`page-body ${className}`}>
      {children}
    </div>
  );
}
