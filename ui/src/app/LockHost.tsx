import { useEffect, useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { toastError } from "../components/Toasts";
import { call, type ObjectRef, useCommand } from "../ipc";
import { count } from "../lib/format";
import { Signal } from "../lib/signal";
import { unsavedObjects } from "../objects/drafts";
import { nameOf, placeOf, resourceOf } from "../objects/subject";

const asked = new Signal();

/** Locks the vault, or asks first if that would lose an edit. */
export async function lockVault(): Promise<void> {
  if (unsavedObjects().length > 0) asked.emit();
  else await call("vault_lock", {});
}

export function LockHost() {
  const [unsaved, setUnsaved] = useState<ObjectRef[]>([]);
  useEffect(() => asked.subscribe(() => setUnsaved(unsavedObjects())), []);
  const lock = useCommand("vault_lock", { onError: toastError });
  if (unsaved.length === 0) return null;
  return (
    <Dialog
      title={`Lock the vault, and lose ${count(unsaved.length, "unsaved edit")}?`}
      onClose={() => setUnsaved([])}
      actions={
        <Button variant="danger" busy={lock.isPending} onClick={() => lock.mutate({})}>
          Discard and lock
        </Button>
      }
    >
      <p>To save an edit, open its object's YAML tab.</p>
      <ul className="bullets breaks selectable" aria-label="Unsaved edits">
        {unsaved.map((object) => (
          <li key={placeOf(object)}>{`${nameOf(object)} (${resourceOf(object)})`}</li>
        ))}
      </ul>
    </Dialog>
  );
}
