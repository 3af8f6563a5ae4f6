import { useState } from "react";
import { outdateCloud } from "../cloud/queries";
import { Button } from "../components/Button";
import { Checkbox, Radios, Select } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, Field, TextField } from "../components/Field";
import { ErrorNotice, Notice } from "../components/Notice";
import { SpecField } from "../create/SpecField";
import { type Account, type AccountSaved, type ProviderInfo, useCommand, useReply } from "../ipc";
import { PassedOn } from "./PassedOn";
import { SecretFileField } from "./SecretFileField";
import "./accounts.css";

const TYPED = "";

type Props = {
  /** Those to choose from. */
  providers: ProviderInfo[];
  /** The account whose credential is replaced. Without it, one is added. */
  replacing?: string;
  onSaved: (account: Account) => void;
  onClose: () => void;
};

const wasPassedOn = ({ updated, failed, skipped }: AccountSaved) =>
  updated.length + failed.length + skipped.length > 0;

export function AccountDialog({ providers, replacing, onSaved, onClose }: Props) {
  const [provider, setProvider] = useState(providers.find(({ isCloud }) => isCloud) ?? providers[0]);
  const [typedName, setTypedName] = useState(replacing ?? null);
  const [source, setSource] = useState(TYPED);
  const [fields, setFields] = useState<Record<string, string>>({});
  const [files, setFiles] = useState<Record<string, string | null>>({});
  const [assumeGone, setAssumeGone] = useState(false);
  const sources = useReply(
    "account_found",
    { provider: provider?.id ?? "" },
    { enabled: provider?.isCloud === true, fresh: true },
  );
  const save = useCommand("account_save", {
    onSuccess: (saved) => {
      outdateCloud();
      if (wasPassedOn(saved)) return;
      onSaved(saved.account);
      onClose();
    },
  });
  if (!provider) return null;
  if (save.data && wasPassedOn(save.data)) return <PassedOn saved={save.data} onClose={onClose} />;

  const found = sources.data?.find((each) => each.source === source);
  const name = typedName ?? found?.name ?? "";
  const asked = found ? [] : provider.accountFields;
  const keys = asked.map(({ key }) => key);
  const set = (key: string, value: unknown) => setFields({ ...fields, [key]: String(value ?? "") });

  function changeProvider(id: string) {
    // What was typed for one provider must never be sent to another.
    setProvider(providers.find((each) => each.id === id));
    setSource(TYPED);
    setFields({});
    setFiles({});
    save.reset();
  }

  const request = {
    name,
    provider: provider.id,
    fields: found ? {} : fields,
    picked: keys.filter((key) => files[key]),
    found: found?.source ?? null,
    replace: Boolean(replacing),
  };
  // The consent is to the credential that was refused, and to no other.
  const asksConsent =
    save.error?.code === "needs-consent" &&
    JSON.stringify(save.variables) === JSON.stringify({ ...request, assume_gone: false });

  function submit() {
    save.mutate({ ...request, assume_gone: asksConsent && assumeGone });
    setAssumeGone(false);
  }

  return (
    <Dialog
      title={replacing ? `Replace the credential of ${replacing}` : "Add an account"}
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save account
        </Button>
      }
    >
      {providers.length > 1 && (
        <Field label="Provider">
          {(control) => (
            <Select
              {...control}
              options={providers.map(({ id, title }) => ({ value: id, label: title }))}
              value={provider.id}
              onChange={changeProvider}
            />
          )}
        </Field>
      )}
      {replacing ? (
        <p className="muted">It is tested first. Every field is replaced, so fill in all that you need.</p>
      ) : (
        <TextField
          label="Account name"
          help="Specs refer to it by this name. Its credential is tested, then goes into the vault."
          value={name}
          error={errorAt(save.error, "name")}
          onChange={setTypedName}
        />
      )}
      {sources.error && (
        <Notice tone="warn" title={sources.error.message}>
          {sources.error.action}
        </Notice>
      )}
      {Boolean(sources.data?.length) && (
        <div className="credential-sources">
          <Radios
            label="Credential"
            look="cards"
            options={[
              ...(sources.data ?? []).map(({ source }) => ({
                value: source,
                label: source,
                detail: "Found on this computer",
              })),
              { value: TYPED, label: "Type one in" },
            ]}
            value={source}
            onChange={setSource}
          />
        </div>
      )}
      {asked.map((field) => {
        const { key } = field;
        const shared = { field, value: fields[key] ?? "", error: errorAt(save.error, key) };
        return field.control.kind === "secret-file" ? (
          <SecretFileField
            key={key}
            {...shared}
            file={files[key] ?? null}
            onChange={(text) => set(key, text)}
            onFile={(path) => {
              setFiles({ ...files, [key]: path });
              set(key, "");
            }}
          />
        ) : (
          <SpecField key={key} {...shared} onChange={(value) => set(key, value)} />
        );
      })}
      <ErrorNotice error={errorBeyond(save.error, replacing ? keys : ["name", ...keys])} />
      {asksConsent && (
        <Checkbox autoFocus checked={assumeGone} onChange={setAssumeGone}>
          These clusters are really gone. If not, Keelyard loses sight of what they cost.
        </Checkbox>
      )}
    </Dialog>
  );
}
