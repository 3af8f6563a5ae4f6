import { FileDown } from "lucide-react";
import { useState } from "react";
import { navigate, useRoute } from "../app/navigation";
import { toastError } from "../components/Toasts";
import { call, invalid, useAppEvent } from "../ipc";
import { leave } from "./leaving";
import { isDialogOpen } from "./unsaved";

/** Rust reads a dropped file; the window only learns what is in it. */
export function DropTarget({ isUnlocked }: { isUnlocked: boolean }) {
  const { route } = useRoute();
  const [over, setOver] = useState(false);
  useAppEvent((event) => {
    if (event.kind === "dragging") setOver(event.over && isUnlocked && !isDialogOpen());
    if (event.kind !== "dropped" && event.kind !== "drop-failed") return;
    setOver(false);
    if (!isUnlocked || isDialogOpen()) {
      if (event.kind === "dropped") call("import_close", { id: event.import.id }).catch(toastError);
      const first = isUnlocked ? "Close the dialog" : "Unlock the vault";
      return toastError(invalid("file", "The file was not opened.", `${first}, then drop it again.`));
    }
    if (event.kind === "drop-failed") return toastError(event.error);
    const imported = event.import;
    if (route.screen === "connect") navigate({ screen: "connect", imported, replace: route.replace });
    else leave(() => navigate({ screen: "connect", imported }));
  });
  if (!over) return null;
  return (
    <div className="drop-target">
      <FileDown />
      Drop a kubeconfig to see its contexts
    </div>
  );
}
