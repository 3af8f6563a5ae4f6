import { Stethoscope } from "lucide-react";
import { useSyncExternalStore } from "react";
import { Button } from "../components/Button";
import { Signal } from "../lib/signal";
import { AboutDialog } from "./AboutDialog";
import { DiagnosticsDialog } from "./DiagnosticsDialog";
import { ShortcutsDialog } from "./ShortcutsDialog";

const DIALOGS = { shortcuts: ShortcutsDialog, diagnostics: DiagnosticsDialog, about: AboutDialog };

const changed = new Signal();
let shown: keyof typeof DIALOGS | null = null;

export function showHelp(dialog: typeof shown): void {
  shown = dialog;
  changed.emit();
}

export function HelpHost() {
  const name = useSyncExternalStore(changed.subscribe, () => shown);
  const Shown = name && DIALOGS[name];
  return Shown && <Shown onClose={() => showHelp(null)} />;
}

/** For a screen that shows a failure. */
export function DiagnosticsButton() {
  return (
    <Button icon={Stethoscope} onClick={() => showHelp("diagnostics")}>
      Copy diagnostics…
    </Button>
  );
}
