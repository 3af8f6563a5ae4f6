import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { useProviders } from "../create/providers";
import { useCommand } from "../ipc";
import { AccountDialog } from "./AccountDialog";

type Props = { name: string; providerId: string | null; inUse: boolean };

/** What can be done to an account from its row in the vault. */
export function AccountButtons({ name, providerId, inUse }: Props) {
  const provider = useProviders().data?.find(({ id }) => id === providerId);
  const [dialog, setDialog] = useState<"replace" | "remove" | null>(null);
  const close = () => setDialog(null);
  const remove = useCommand("account_remove", { onSuccess: close });
  return (
    <div className="row tight end">
      {!inUse && (
        <Button small icon={Trash2} aria-label={`Remove ${name}`} onClick={() => setDialog("remove")} />
      )}
      <Button small onClick={() => setDialog("replace")}>
        Replace…
      </Button>
      {dialog === "replace" && provider && (
        <AccountDialog
          provider={provider}
          replacing={name}
          onSaved={() => toast(`Saved ${name}`)}
          onClose={close}
        />
      )}
      {dialog === "remove" && (
        <Dialog
          title={`Remove ${name}?`}
          onClose={close}
          onSubmit={() => remove.mutate({ name })}
          actions={
            <Button type="submit" variant="danger" busy={remove.isPending}>
              Remove
            </Button>
          }
        >
          <p>Its credential is deleted from the vault. No cluster uses it.</p>
          <ErrorNotice error={remove.error} />
        </Dialog>
      )}
    </div>
  );
}
