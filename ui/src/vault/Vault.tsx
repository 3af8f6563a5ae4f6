import { Lock } from "lucide-react";
import { useState } from "react";
import { lockVault } from "../app/LockHost";
import { Button } from "../components/Button";
import { Page, Section, Setting } from "../components/Page";
import { toastError } from "../components/Toasts";
import { Guests } from "../guests/Guests";
import { useAction, useCommand, useReply } from "../ipc";
import { BackupDialog } from "./BackupDialog";
import { Credentials } from "./Credentials";
import { ProtectDialog } from "./ProtectDialog";
import { RestoreDialog } from "./RestoreDialog";

export function Vault() {
  const mode = useReply("vault_status", {}).data?.mode;
  const info = useReply("app_info", {}).data;
  // What stands below the credentials waits for them, or its buttons would move under the pointer.
  const isLaidOut = useReply("vault_credentials", {}).isFetched;
  const [dialog, setDialog] = useState<"protect" | "backup" | null>(null);
  const close = () => setDialog(null);
  const lock = useAction(lockVault, { onError: toastError });
  const pick = useCommand("backup_pick", { onError: toastError });

  return (
    <Page
      title="Vault"
      actions={
        <Button icon={Lock} busy={lock.isPending} onClick={() => lock.mutate()}>
          Lock now
        </Button>
      }
    >
      <div className="page-body fill">
        <div className="card divided">
          <Setting
            title={mode === "keychain" ? "Guarded by the keychain" : "Guarded by a passphrase"}
            actions={<Button onClick={() => setDialog("protect")}>Change…</Button>}
          >
            {mode === "keychain"
              ? "Credentials are encrypted with a key that this computer's keychain holds."
              : "Credentials are encrypted with a key that only your passphrase opens."}
          </Setting>
          <Setting
            title="Backups"
            actions={
              <>
                <Button busy={pick.isPending} onClick={() => pick.mutate({})}>
                  Restore…
                </Button>
                <Button onClick={() => setDialog("backup")}>Back up…</Button>
              </>
            }
          >
            One encrypted file: for a lost key, another computer or a colleague.
          </Setting>
        </div>
        <Section title="Credentials">
          <Credentials />
        </Section>
        {isLaidOut && <Guests />}
        {info && (
          <p className="sub selectable breaks">
            Keelyard {info.version} keeps its data in {info.dataFolder}
          </p>
        )}
      </div>
      {dialog === "protect" && <ProtectDialog onClose={close} />}
      {dialog === "backup" && <BackupDialog onClose={close} />}
      {pick.data && <RestoreDialog path={pick.data} onClose={pick.reset} />}
    </Page>
  );
}
