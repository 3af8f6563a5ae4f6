import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { errorAt, errorBeyond, Field, TextField, VERBATIM } from "../components/Field";
import { ErrorNotice } from "../components/Notice";
import { toastError } from "../components/Toasts";
import { SpecField } from "../create/SpecField";
import { type Account, type AppError, type Field as FieldInfo, type ProviderInfo, useCommand } from "../ipc";

type Props = {
  provider: ProviderInfo;
  /** The account whose credential is replaced. Without it, one is added. */
  replacing?: string;
  onSaved: (account: Account) => void;
  onClose: () => void;
};

export function AccountDialog({ provider, replacing, onSaved, onClose }: Props) {
  const [name, setName] = useState(replacing ?? "");
  const [fields, setFields] = useState<Record<string, string>>({});
  const [files, setFiles] = useState<Record<string, string | null>>({});
  const save = useCommand("account_save", {
    onSuccess: (account) => {
      onSaved(account);
      onClose();
    },
  });
  const keys = provider.accountFields.map(({ key }) => key);
  const picked = keys.filter((key) => files[key]);
  const set = (key: string, value: unknown) => setFields({ ...fields, [key]: String(value ?? "") });

  return (
    <Dialog
      title={replacing ? `Replace the credential of ${replacing}` : "Add an account"}
      onClose={onClose}
      onSubmit={() =>
        save.mutate({ name, provider: provider.id, fields, picked, replace: Boolean(replacing) })
      }
      actions={
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save account
        </Button>
      }
    >
      {!replacing && (
        <TextField
          label="Account name"
          help="Specs refer to it by this name. What you enter below goes into the vault."
          value={name}
          error={errorAt(save.error, "name")}
          onChange={setName}
        />
      )}
      {provider.accountFields.map((field) => {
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
    </Dialog>
  );
}

type SecretFileProps = {
  field: FieldInfo;
  value: string;
  file: string | null;
  error: AppError | null;
  onChange: (text: string) => void;
  onFile: (path: string | null) => void;
};

/** A chosen file is read by Rust, so its content never reaches the page. */
function SecretFileField({ field, value, file, error, onChange, onFile }: SecretFileProps) {
  const pick = useCommand("account_pick_file", {
    onSuccess: (path) => path && onFile(path),
    onError: toastError,
  });
  return (
    <Field label={field.label} help={field.help} error={error}>
      {(control) => (
        <div className="row">
          {file ? (
            <input {...control} className="input" readOnly value={file} />
          ) : (
            <textarea
              {...control}
              {...VERBATIM}
              className="input concealed"
              rows={2}
              placeholder="Paste it here"
              value={value}
              onChange={(event) => onChange(event.target.value)}
            />
          )}
          <Button
            busy={pick.isPending}
            onClick={() => (file ? onFile(null) : pick.mutate({ key: field.key }))}
          >
            {file ? "Clear" : "Choose file…"}
          </Button>
        </div>
      )}
    </Field>
  );
}
