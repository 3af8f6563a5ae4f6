import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { toast, toastError } from "../components/Toasts";
import { type ProviderInfo, type RegistryEntry, useCommand, useReply } from "../ipc";
import { AccountDialog } from "./AccountDialog";

type Props = { name: string; provider: ProviderInfo | undefined; users: RegistryEntry[] };

export function AccountButtons({ name, provider, users }: Props) {
  const [dialog, setDialog] = useState<"replace" | "remove" | null>(null);
  const close = () => setDialog(null);
  const test = useCommand("account_test", {
    onSuccess: () => toast(`${name} passed the test`),
    onError: (error) => toastError({ ...error, message: `${name}: ${error.message}` }),
  });
  return (
    <div className="row tight end">
      <Button small busy={test.isPending} onClick={() => test.mutate({ name })}>
        Test
      </Button>
      <Button small disabled={!provider} onClick={() => setDialog("replace")}>
        Replace…
      </Button>
      <Button small icon={Trash2} aria-label={`Remove ${name}`} onClick={() => setDialog("remove")} />
      {dialog === "replace" && provider && (
        <AccountDialog
          providers={[provider]}
          replacing={name}
          onSaved={() => toast(`Saved ${name}`)}
          onClose={close}
        />
      )}
      {dialog === "remove" && <RemoveDialog name={name} users={users} onClose={close} />}
    </div>
  );
}

function RemoveDialog({ name, users, onClose }: Omit<Props, "provider"> & { onClose: () => void }) {
  const remove = useCommand("account_remove", { onSuccess: onClose });
  const guests = (useReply("guest_list", {}).data ?? []).filter(({ account }) => account === name);
  if (users.length === 0 && guests.length > 0) {
    return (
      <Dialog title={`${name} is in use`} dismiss="Done" onClose={onClose}>
        <p className="breaks">
          Only it can revoke the credentials of these guests: {guests.map(({ guest }) => guest).join(", ")}.
          Revoke them first.
        </p>
      </Dialog>
    );
  }
  if (users.length > 0) {
    return (
      <Dialog title={`${name} is in use`} dismiss="Done" onClose={onClose}>
        <p className="breaks">
          It cannot be removed while these need it: {users.map((user) => user.name).join(", ")}. Destroy or
          detach them first.
        </p>
      </Dialog>
    );
  }
  return (
    <Dialog
      title={`Remove ${name}?`}
      onClose={onClose}
      onSubmit={() => remove.mutate({ name })}
      actions={
        <Button type="submit" variant="danger" busy={remove.isPending}>
          Remove
        </Button>
      }
    >
      <p>
        Its credential is deleted from the vault. No cluster uses it, and nothing at the provider is touched.
      </p>
      <ErrorNotice error={remove.error} />
    </Dialog>
  );
}
