import { useEffect, useState } from "react";
import { type Route, useRoute } from "../app/navigation";
import { count } from "../lib/format";
import { useUnsavedCount } from "../objects/drafts";

const TEXT = "textarea, input:not([type=radio], [type=checkbox], [type=search])";
/** The fields whose content no draft keeps. */
const WITHHELD = "textarea, input[type=password]";

export const isDialogOpen = (): boolean => document.querySelector(".dialog") !== null;

/** What leaving this screen would lose, in a sentence. */
function wizardLoss(route: Route, hasTyped: boolean): string | null {
  if (route.screen === "connect" && hasTyped)
    return "What you typed or pasted to connect a cluster may be lost.";
  if (route.screen !== "create" || route.operation) return null;
  if (route.edit || route.retry) return "Your changes in the wizard have not been applied, and are lost.";
  return hasTyped ? "The wizard keeps a draft, but its secrets and free text are lost." : null;
}

/** Work that only the page has. It watches the document, so that no dialog or wizard need report to it. */
export function useUnsaved() {
  const { route } = useRoute();
  const edits = useUnsavedCount();
  const [typedAt, setTypedAt] = useState<Route | null>(null);
  const [typedIn, setTypedIn] = useState<Element[]>([]);
  const [dialogs, setDialogs] = useState<Element[]>([]);

  useEffect(() => {
    const observer = new MutationObserver(() => {
      setDialogs([...document.querySelectorAll(".dialog")]);
      setTypedIn((typed) => typed.filter((dialog) => dialog.isConnected));
    });
    observer.observe(document.body, { childList: true });
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    function onInput({ target }: Event) {
      if (!(target instanceof Element) || !target.matches(TEXT)) return;
      const dialog = target.closest(".dialog");
      const isAtRisk = route.screen === "connect" || (route.screen === "create" && target.matches(WITHHELD));
      if (dialog) setTypedIn((typed) => (typed.includes(dialog) ? typed : [...typed, dialog]));
      else if (isAtRisk && target.closest("main")) setTypedAt(route);
    }
    addEventListener("input", onInput);
    return () => removeEventListener("input", onInput);
  }, [route]);

  const inWizard = wizardLoss(route, typedAt === route);
  const isTerminal = (dialog: Element) => dialog.matches(".terminal-dialog");
  const losses = [
    edits > 0 && `${count(edits, "unsaved YAML edit")} would be lost.`,
    inWizard,
    dialogs.some(isTerminal) && "The terminal's session ends.",
    typedIn.some((dialog) => !isTerminal(dialog)) && "What you typed in the open dialog is lost.",
  ].filter((loss) => typeof loss === "string");
  return { inWizard, losses, hasDialog: dialogs.length > 0 };
}
