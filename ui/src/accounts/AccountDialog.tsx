import { useState } from "react";
import { outdateCloud } from "../cloud/queries";
import { Advanced } from "../components/Advanced";
import { Button } from "../components/Button";
import { Checkbox, Radios, Select } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, Field, TextField } from "../components/Field";
import { DialogError, Notice } from "../components/Notice";
import { SpecField } from "../create/SpecField";
import {
  type Account,
  type AccountSaved,
  type ClusterId,
  call,
  type Field as FieldInfo,
  type ProviderInfo,
  useAction,
  useReply,
} from "../ipc";
import type { Args } from "../ipc/call";
import { splitOverrides } from "./overrides";
import { PassedOn } from "./PassedOn";
import { SecretFileField } from "./SecretFileField";
import { useClusterSources } from "./useClusterSources";
import "./accounts.css";

const TYPED = "";
/** No source on this computer has a line break in its name. */
const IN_CLUSTER = "\ncluster";
/** The one field that no cluster gives: where guests reach the platform. */
const ADDRESS = "address";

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

type Request = Args<"account_save"> & { cluster: ClusterId | null };

function send({ cluster, fields, picked, found, ...rest }: Request) {
  return cluster && found !== null
    ? call("account_save_from", { ...rest, cluster, found, address: fields[ADDRESS] ?? null })
    : call("account_save", { ...rest, fields, picked, found });
}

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
  const isInCluster = source === IN_CLUSTER;
  const inCluster = useClusterSources(provider?.id ?? "", isInCluster);
  const save = useAction(send, {
    onSuccess: (saved) => {
      outdateCloud();
      if (wasPassedOn(saved)) return;
      onSaved(saved.account);
      onClose();
    },
  });
  if (!provider) return null;
  if (save.data && wasPassedOn(save.data)) return <PassedOn saved={save.data} onClose={onClose} />;

  const found = inCluster.chosen ?? sources.data?.find((each) => each.source === source);
  const isComplete = !isInCluster || Boolean(found);
  const name = typedName ?? found?.name ?? "";
  const asked = provider.accountFields.filter(({ key }) => (isInCluster ? key === ADDRESS : !found));
  const keys = asked.map(({ key }) => key);
  const takesFile = provider.accountFields[0]?.control.kind === "secret-file";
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
    fields: Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key))),
    picked: keys.filter((key) => files[key]),
    found: found?.source ?? null,
    cluster: inCluster.chosen?.cluster ?? null,
    replace: Boolean(replacing),
  };
  // The consent is to the credential that was refused, and to no other.
  const asksConsent =
    save.error?.code === "needs-consent" &&
    JSON.stringify(save.variables) === JSON.stringify({ ...request, assume_gone: false });

  const [usual, overrides] = splitOverrides(asked);
  function input(field: FieldInfo) {
    const { key } = field;
    const shared = { field, error: errorAt(save.error, key) };
    return field.control.kind === "secret-file" ? (
      <SecretFileField
        key={key}
        {...shared}
        value={fields[key] ?? ""}
        file={files[key] ?? null}
        onChange={(text) => set(key, text)}
        onFile={(path) => {
          setFiles({ ...files, [key]: path });
          set(key, "");
        }}
      />
    ) : (
      <SpecField
        key={key}
        {...shared}
        value={fields[key] || undefined}
        onChange={(value) => set(key, value)}
      />
    );
  }

  function submit() {
    save.mutate({ ...request, assume_gone: asksConsent && assumeGone });
    setAssumeGone(false);
  }

  return (
    <Dialog
      title={replacing ? `Replace the credential of ${replacing}` : "Add an account"}
      onClose={onClose}
      onSubmit={() => isComplete && submit()}
      actions={
        <Button type="submit" variant="primary" disabled={!isComplete} busy={save.isPending}>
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
        <p className="muted">
          It is tested first.{" "}
          {isInCluster
            ? "Leave the address empty to keep the account's."
            : "Every field is replaced, so fill in all that you need."}
        </p>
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
      {(Boolean(sources.data?.length) || provider.accountInCluster) && (
        <div className={sources.data?.length ? "credential-sources" : undefined}>
          <Radios
            label="Credential"
            look="cards"
            options={[
              ...(sources.data ?? []).map(({ source }) => ({
                value: source,
                label: source,
                detail: "Found on this computer",
              })),
              { value: TYPED, label: takesFile ? "Paste or choose a file" : "Type one in" },
              ...(provider.accountInCluster
                ? [{ value: IN_CLUSTER, label: "From a connected cluster" }]
                : []),
            ]}
            value={source}
            onChange={(next) => {
              setSource(next);
              save.reset();
            }}
          />
        </div>
      )}
      {isInCluster && inCluster.fields(provider.accountInCluster ?? "")}
      {usual.map(input)}
      {overrides.length > 0 && (
        <Advanced
          inUse={overrides.filter(({ key }) => fields[key]).length}
          hasFault={overrides.some(({ key }) => errorAt(save.error, key))}
          className="stack"
        >
          {overrides.map(input)}
        </Advanced>
      )}
      <DialogError error={errorBeyond(save.error, replacing ? keys : ["name", ...keys])} />
      {asksConsent && (
        <Checkbox autoFocus checked={assumeGone} onChange={setAssumeGone}>
          These {provider.guests ? "" : "clusters "}are really gone. If not, Keelyard loses sight of{" "}
          {provider.isUnbilled ? "them" : "what they cost"}.
        </Checkbox>
      )}
    </Dialog>
  );
}
