import { useState } from "react";
import { Button } from "../components/Button";
import { Checkbox, Select } from "../components/Choices";
import { ClusterField } from "../components/ClusterField";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, Field, TextField, TextInput } from "../components/Field";
import { DialogError } from "../components/Notice";
import { call, type GuestTerms, useAction } from "../ipc";
import { type GuestDraft, newDraft, requestOf, shownKeys } from "./draft";
import { GrantDialog } from "./GrantDialog";
import { NamespaceField } from "./NamespaceField";

const LIFETIMES = [
  { value: "revoked", label: "Until revoked" },
  { value: "days", label: "A number of days" },
];

type Props = { account: string; terms: GuestTerms; onClose: () => void };

export function IssueDialog({ account, terms, onClose }: Props) {
  const [draft, setDraft] = useState(newDraft(terms.managerNamespace));
  const issue = useAction(async () => call("guest_issue", { account, request: requestOf(draft) }));
  if (issue.data) {
    return (
      <GrantDialog
        title={`Issued a credential for ${issue.data.guest}`}
        credential={issue.data}
        onClose={onClose}
      />
    );
  }

  const bound = <Key extends keyof GuestDraft>(key: Key) => ({
    value: draft[key],
    onChange: (value: GuestDraft[Key]) => {
      setDraft({ ...draft, [key]: value });
      if (issue.error?.field) issue.reset();
    },
  });
  const at = (key: string) => errorAt(issue.error, key);
  return (
    <Dialog
      wide
      title="Issue a credential for a guest"
      onClose={onClose}
      onSubmit={() => issue.mutate()}
      actions={
        <Button type="submit" variant="primary" busy={issue.isPending}>
          Issue
        </Button>
      }
    >
      <p className="muted">{terms.summary}</p>
      <div className="columns">
        <TextField
          label="Guest cluster"
          help="Its name in the tool that makes it."
          error={at("guest")}
          {...bound("guest")}
        />
        <NamespaceField account={account} error={at("namespace")} {...bound("namespace")} />
      </div>
      <div className="columns">
        <Field
          label="Lifetime"
          help={draft.expires && "The server may grant less."}
          error={at("lifetimeSeconds")}
        >
          {({ id, ...described }) => (
            <div className="row lifetime">
              <Select
                id={id}
                options={LIFETIMES}
                value={draft.expires ? "days" : "revoked"}
                onChange={(value) => bound("expires").onChange(value === "days")}
              />
              {draft.expires && (
                <TextInput {...described} aria-label="Days" inputMode="numeric" {...bound("days")} />
              )}
            </div>
          )}
        </Field>
        <TextField
          label="Address"
          placeholder="Automatic"
          help="Optional. Where the guest reaches the platform."
          error={at("address")}
          {...bound("address")}
        />
      </div>
      <div className="field">
        <Checkbox checked={draft.storage} onChange={bound("storage").onChange}>
          Also allow the storage driver
        </Checkbox>
        <p className="help">{terms.storageWarning}</p>
      </div>
      <div className="field">
        <Checkbox checked={draft.delivers} onChange={bound("delivers").onChange}>
          Deliver it to {terms.manager}
        </Checkbox>
        <p className="help">A connected {terms.manager} gets a copy, which is rotated and revoked with it.</p>
      </div>
      {draft.delivers && (
        <div className="columns">
          <ClusterField
            label={`${terms.manager} cluster`}
            error={at("delivery.cluster")}
            {...bound("manager")}
          />
          <TextField
            label={`Namespace in ${terms.manager}`}
            error={at("delivery.namespace")}
            {...bound("managerNamespace")}
          />
        </div>
      )}
      <DialogError error={errorBeyond(issue.error, shownKeys(draft))} />
    </Dialog>
  );
}
