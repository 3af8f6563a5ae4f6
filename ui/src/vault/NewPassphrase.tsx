import { useState } from "react";
import { errorAt, TextField } from "../components/Field";
import { type AppError, invalid } from "../ipc";

export const PASSPHRASE_FIELDS = ["passphrase", "repeated"];

/** A passphrase that is typed twice. `read` throws an `AppError` unless both agree. */
export function useNewPassphrase() {
  const [passphrase, setPassphrase] = useState("");
  const [repeated, setRepeated] = useState("");

  function read(): string {
    if (passphrase !== repeated) throw invalid("repeated", "The two passphrases differ.", "Type them again.");
    return passphrase;
  }

  function fields(error: AppError | null, autoFocus = false) {
    return (
      <>
        <TextField
          label="New passphrase"
          type="password"
          help="At least 8 characters. Nobody can recover it for you."
          autoFocus={autoFocus}
          value={passphrase}
          onChange={setPassphrase}
          error={errorAt(error, "passphrase")}
        />
        <TextField
          label="Repeat it"
          type="password"
          value={repeated}
          onChange={setRepeated}
          error={errorAt(error, "repeated")}
        />
      </>
    );
  }
  return { read, fields };
}
