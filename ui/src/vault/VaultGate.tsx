import { useState } from "react";
import { Gate } from "../app/Gate";
import { Button } from "../components/Button";
import { errorAt, errorBeyond, Form, TextField } from "../components/Field";
import { ErrorNotice, Notice } from "../components/Notice";
import { DiagnosticsButton } from "../desktop/Help";
import { type AppError, call, useAction, useCommand, type VaultStatus } from "../ipc";
import { PASSPHRASE_FIELDS, useNewPassphrase } from "./NewPassphrase";
import { StartOverDialog } from "./StartOverDialog";

/** What stands in for the app while the vault is not open. */
export function VaultGate({ status: { mode, problem } }: { status: VaultStatus }) {
  if (mode === null) return <SetUp problem={problem} />;
  return mode === "passphrase" ? <Unlock problem={problem} /> : <KeychainUnlock problem={problem} />;
}

function SetUp({ problem }: { problem: AppError | null }) {
  const passphrase = useNewPassphrase();
  const setUp = useAction(async () => call("vault_unlock", { passphrase: passphrase.read() }));
  const keychain = useCommand("vault_unlock");
  const why = keychain.error ?? problem;
  return (
    <Gate
      title="Choose a passphrase"
      lead="Keelyard keeps credentials only in an encrypted vault. Without a keychain, a passphrase guards it."
    >
      {why && (
        <Notice tone="info" title={why.message}>
          {why.action}
        </Notice>
      )}
      <Form className="stack" onSubmit={() => setUp.mutate()}>
        {passphrase.fields(setUp.error, true)}
        <ErrorNotice error={errorBeyond(setUp.error, PASSPHRASE_FIELDS)} />
        <Button type="submit" variant="primary" busy={setUp.isPending}>
          Create the vault
        </Button>
        <Button
          variant="ghost"
          busy={keychain.isPending}
          onClick={() => keychain.mutate({ passphrase: null })}
        >
          Try the keychain again
        </Button>
      </Form>
    </Gate>
  );
}

function Unlock({ problem }: { problem: AppError | null }) {
  const [passphrase, setPassphrase] = useState("");
  const unlock = useCommand("vault_unlock", { onError: () => setPassphrase("") });
  const error = unlock.isIdle ? problem : unlock.error;
  return (
    <Gate title="The vault is locked" lead="Type its passphrase to reach your clusters.">
      <Form className="stack" onSubmit={() => unlock.mutate({ passphrase })}>
        <TextField
          label="Passphrase"
          type="password"
          autoFocus
          value={passphrase}
          onChange={setPassphrase}
          error={errorAt(error, "passphrase")}
        />
        <ErrorNotice error={errorBeyond(error, ["passphrase"])} />
        <Button type="submit" variant="primary" disabled={!passphrase} busy={unlock.isPending}>
          Unlock
        </Button>
      </Form>
      <StartOver title="Lost the passphrase?" />
    </Gate>
  );
}

function KeychainUnlock({ problem }: { problem: AppError | null }) {
  const unlock = useCommand("vault_unlock");
  const error = unlock.error ?? problem;
  const lost = error?.code === "vault-key-lost";
  return (
    <Gate
      title={lost ? "The vault's key is missing" : "The vault is locked"}
      lead={
        lost
          ? "Your clusters are untouched, but their credentials cannot be read without it."
          : "Its key is in this computer's keychain."
      }
    >
      <ErrorNotice error={error} />
      <Button
        variant="primary"
        autoFocus
        busy={unlock.isPending}
        onClick={() => unlock.mutate({ passphrase: null })}
      >
        {error ? "Ask the keychain again" : "Unlock"}
      </Button>
      {error && <StartOver title={lost ? "Start over with a new key…" : "Lost the keychain?"} />}
      {error && <DiagnosticsButton />}
    </Gate>
  );
}

function StartOver({ title }: { title: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="ghost" onClick={() => setOpen(true)}>
        {title}
      </Button>
      {open && <StartOverDialog onClose={() => setOpen(false)} />}
    </>
  );
}
