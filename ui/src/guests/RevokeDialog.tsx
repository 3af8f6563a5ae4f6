import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice, Notice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { TypedName } from "../components/TypedName";
import { type AppError, useCommand } from "../ipc";
import type { GuestProps } from "./parts";

export function RevokeDialog({ credential, onClose }: GuestProps) {
  const { id, guest, namespace, account, delivery, deliveredTo } = credential;
  const [typed, setTyped] = useState("");
  const [left, setLeft] = useState<AppError[]>([]);
  const revoke = useCommand("guest_revoke", {
    onSuccess: (revocation) => {
      if (revocation.left.length > 0) return setLeft(revocation.left);
      toast(`Revoked the credential of ${guest}`);
      onClose();
    },
  });
  const allowed = typed.trim() === guest;
  return (
    <Dialog
      title={
        left.length > 0
          ? `The credential of ${guest} is partly revoked`
          : `Revoke the credential of ${guest}?`
      }
      dismiss={left.length > 0 ? "Done" : "Cancel"}
      onClose={onClose}
      onSubmit={() => allowed && revoke.mutate({ id, typed_name: typed.trim() })}
      actions={
        <Button type="submit" variant="danger" disabled={!allowed} busy={revoke.isPending}>
          {left.length > 0 ? "Try again" : "Revoke"}
        </Button>
      }
    >
      {left.length > 0 ? (
        <>
          <p>This could not be removed. The credential stays listed until it is gone, or you forget it.</p>
          <section className="stack" aria-label="Not removed">
            {left.map((error) => (
              <ErrorNotice key={error.message} error={error} />
            ))}
          </section>
        </>
      ) : (
        <>
          <p className="breaks">
            Its token and its rights in the namespace {namespace} of {account} are removed
            {delivery && `, and so is the copy in ${deliveredTo ?? "its manager"}`}. If {guest} still runs, it
            can no longer manage its load balancers and volumes.
          </p>
          <TypedName name={guest} value={typed} onChange={setTyped} />
        </>
      )}
      <ErrorNotice error={revoke.error} />
    </Dialog>
  );
}

export function ForgetGuestDialog({ credential: { id, guest, left }, onClose }: GuestProps) {
  const forget = useCommand("guest_forget", { onSuccess: onClose });
  return (
    <Dialog
      title={`Forget the credential of ${guest}?`}
      onClose={onClose}
      actions={
        <Button variant="danger" busy={forget.isPending} onClick={() => forget.mutate({ id })}>
          Forget
        </Button>
      }
    >
      <Notice tone="warn" title="What could not be removed stays, and the token may still work.">
        Only Keelyard's record goes. Remove the rest by hand.
      </Notice>
      <ul className="bullets selectable breaks">
        {left.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
      </ul>
      <ErrorNotice error={forget.error} />
    </Dialog>
  );
}
