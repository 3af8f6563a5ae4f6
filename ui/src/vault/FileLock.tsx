import { useState } from "react";
import { type Option, Radios } from "../components/Choices";
import { errorAt, errorBeyond, TextField } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import type { AppError, BackupLock } from "../ipc";
import { PASSPHRASE_FIELDS, useNewPassphrase } from "./NewPassphrase";

const LOCKS: Option<BackupLock["kind"]>[] = [
  { value: "passphrase", label: "A passphrase" },
  { value: "recipient", label: "An age recipient" },
];

/** Who can open a file that is about to be saved encrypted. */
export function useFileLock() {
  const [kind, setKind] = useState<BackupLock["kind"]>("passphrase");
  const [recipient, setRecipient] = useState("");
  const passphrase = useNewPassphrase();
  const read = (): BackupLock =>
    kind === "passphrase" ? { kind, passphrase: passphrase.read() } : { kind, recipient };
  const fields = (error: AppError | null) => (
    <>
      <div className="row">
        <span className="strong grow">Lock it with</span>
        <Radios label="Lock it with" look="strip" options={LOCKS} value={kind} onChange={setKind} />
      </div>
      {kind === "passphrase" ? (
        passphrase.fields(error)
      ) : (
        <TextField
          label="Recipient's public key"
          placeholder="age1…"
          help="Only the holder of the matching identity can open the file."
          value={recipient}
          onChange={setRecipient}
          error={errorAt(error, "recipient")}
        />
      )}
      <ErrorNotice error={errorBeyond(error, [...PASSPHRASE_FIELDS, "recipient"])} />
    </>
  );
  return { read, fields };
}

/** What opens such a file again. */
export function KeyField(props: { value: string; onChange: (key: string) => void }) {
  return (
    <TextField
      label="Passphrase or age identity"
      type="password"
      help="An identity starts with AGE-SECRET-KEY-."
      {...props}
    />
  );
}
