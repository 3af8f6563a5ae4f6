import { useEffect, useState } from "react";
import { type Route, useRoute } from "../app/navigation";
import { count } from "../lib/format";
import { useUnsavedCount } from "../objects/drafts";
import { useToldLoss } from "./leaving";

const TEXT = "textarea, input:not([type=radio], [type=checkbox], [type=search])";
const IN_CONNECT = "What you typed or pasted to connect a cluster may be lost.";

export const isDialogOpen = (): boolean => document.querySelector(".dialog") !== null;

/** Work that only the page has. It watches the document, so that no dialog need report to it. */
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
      if (dialog) setTypedIn((typed) => (typed.includes(dialog) ? typed : [...typed, dialog]));
      else if (route.screen === "connect" && target.closest("main")) setTypedAt(route);
    }
    addEventListener("input", onInput);
    return () => removeEventListener("input", onInput);
  }, [route]);

  const inWizard = useToldLoss() ?? (typedAt === route ? IN_CONNECT : null);
  const isTerminal = (dialog: Element) => dialog.matches(".terminal-dialog");
  const losses = [
    edits > 0 && `${count(edits, "unsaved YAML edit")} would be lost.`,
    inWizard,
    dialogs.some(isTerminal) && "The terminal's session ends.",
    typedIn.some((dialog) => !isTerminal(dialog)) && "What you typed in the open dialog is lost.",
  ].filter((loss) => typeof loss === "string");
  return { inWizard, losses, hasDialog: dialogs.length > 0 };
}
