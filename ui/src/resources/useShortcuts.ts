import { useEffect, useEffectEvent } from "react";

const TYPED_IN = "input:not([type=checkbox]), textarea, select, [contenteditable=true]";
const ON_TOP = "[role=dialog], [role=menu]";

/** Runs an action for a key that was pressed anywhere but in a field, a dialog or a menu. */
export function useShortcuts(actionFor: (key: string, target: Element) => (() => void) | undefined): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || !(target instanceof Element)) return;
    if (target.closest(TYPED_IN) || document.querySelector(ON_TOP)) return;
    const action = actionFor(event.key, target);
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
