import { useEffect, useState } from "react";
import { lockVault } from "../app/LockHost";
import { navigate, type Route, useRoute } from "../app/navigation";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { toastError } from "../components/Toasts";
import { call, useDesktopEvent, useReply } from "../ipc";
import { DropTarget } from "./DropTarget";
import { HelpHost, showHelp } from "./Help";
import { leave, useLeaveGuard } from "./leaving";
import { QuitHost } from "./QuitHost";
import { isDialogOpen, useUnsaved } from "./unsaved";
import "./desktop.css";

/** What the menu, the close button and drops ask of the page. It stands beside every screen, failed ones too. */
export function Desktop() {
  const isUnlocked = useReply("vault_status", {}).data?.unlocked === true;
  const { route } = useRoute();
  const { inWizard, losses, hasDialog } = useUnsaved();
  const [leaving, setLeaving] = useState<{ run: () => void; from: Route } | null>(null);

  const canNavigate = isUnlocked && !hasDialog;
  const hasUnsaved = losses.length > 0;
  useEffect(() => {
    call("page_report", { state: { canNavigate, hasUnsaved } }).catch(toastError);
  }, [canNavigate, hasUnsaved]);

  useLeaveGuard((run) => (inWizard ? setLeaving({ run, from: route }) : run()));

  useDesktopEvent((event) => {
    if (event.kind === "failed") toastError(event.error);
    if (event.kind !== "chosen") return;
    const { choice } = event;
    if (choice === "shortcuts" || choice === "diagnostics" || choice === "about") return showHelp(choice);
    // The menu learns of a dialog a moment late.
    if (choice === "jump" || !isUnlocked || isDialogOpen()) return;
    if (choice === "lock") return leave(() => lockVault().catch(toastError));
    const isThere = route.screen === choice && Object.keys(route).length === 1;
    if (!isThere) leave(() => navigate({ screen: choice }));
  });

  return (
    <>
      <DropTarget isUnlocked={isUnlocked} />
      {leaving?.from === route && (
        <Dialog
          title="Leave the wizard?"
          dismiss="Stay"
          onClose={() => setLeaving(null)}
          actions={
            <Button
              variant="danger"
              onClick={() => {
                setLeaving(null);
                leaving.run();
              }}
            >
              Leave
            </Button>
          }
        >
          <p>{inWizard}</p>
        </Dialog>
      )}
      <HelpHost />
      <QuitHost losses={losses} />
    </>
  );
}
