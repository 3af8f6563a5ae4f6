import { useState } from "react";
import { type Option, Radios } from "../components/Choices";
import { errorBeyond } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import type { AppError, VaultMode } from "../ipc";
import { PASSPHRASE_FIELDS, useNewPassphrase } from "./NewPassphrase";

const MODES: Option<VaultMode>[] = [
  { value: "keychain", label: "The keychain", detail: "Opens when you log in." },
  { value: "passphrase", label: "A passphrase", detail: "Asked for at every start." },
];

/** The choice of what guards the vault's key. `read` gives the passphrase, or null for the keychain. */
export function useGuard(initial: VaultMode) {
  const [mode, setMode] = useState(initial);
  const passphrase = useNewPassphrase();
  const asked = mode === "passphrase";
  return {
    read: () => (asked ? passphrase.read() : null),
    fields: (error: AppError | null) => (
      <>
        <Radios label="What guards the vault" look="cards" options={MODES} value={mode} onChange={setMode} />
        {asked && passphrase.fields(error)}
        <ErrorNotice error={errorBeyond(error, PASSPHRASE_FIELDS)} />
      </>
    ),
  };
}
