import { useState } from "react";
import { navigate } from "../app/navigation";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { toast } from "../components/Toasts";
import { call, useAction } from "../ipc";
import { useGuard } from "./useGuard";

export function StartOverDialog({ onClose }: { onClose: () => void }) {
  const guard = useGuard("keychain");
  const [understood, setUnderstood] = useState(false);
  const startOver = useAction(async () => {
    const copy = await call("vault_start_over", { passphrase: guard.read() });
    toast(
      "The vault has a new key. Restore a backup, or replace each kubeconfig.",
      `The old database is kept as ${copy}`,
    );
    navigate({ screen: "vault" });
  });
  return (
    <Dialog
      title="Start over with a new key?"
      onClose={onClose}
      onSubmit={() => startOver.mutate()}
      actions={
        <Button type="submit" variant="danger" disabled={!understood} busy={startOver.isPending}>
          Start over
        </Button>
      }
    >
      <p>
        The list of clusters stays, and a copy of the database is kept in case the old key turns up. The
        credentials are dropped: each cluster needs a restored backup or a new kubeconfig.
      </p>
      {guard.fields(startOver.error)}
      <Checkbox checked={understood} onChange={setUnderstood}>
        Drop the credentials that cannot be read
      </Checkbox>
    </Dialog>
  );
}
