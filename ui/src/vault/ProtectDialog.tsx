import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { toast } from "../components/Toasts";
import { call, useAction } from "../ipc";
import { useGuard } from "./useGuard";

export function ProtectDialog({ onClose }: { onClose: () => void }) {
  const guard = useGuard("passphrase");
  const protect = useAction(async () => {
    const passphrase = guard.read();
    await call("vault_protect", { passphrase });
    toast(
      passphrase === null ? "The keychain now guards the vault" : "The new passphrase now guards the vault",
    );
    onClose();
  });
  return (
    <Dialog
      title="What should guard the vault?"
      onClose={onClose}
      onSubmit={() => protect.mutate()}
      actions={
        <Button type="submit" variant="primary" busy={protect.isPending}>
          Change
        </Button>
      }
    >
      {guard.fields(protect.error)}
    </Dialog>
  );
}
