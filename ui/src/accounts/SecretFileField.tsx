import { Button } from "../components/Button";
import { Field, VERBATIM } from "../components/Field";
import { toastError } from "../components/Toasts";
import { type AppError, type Field as FieldInfo, useCommand } from "../ipc";

type SecretFileProps = {
  field: FieldInfo;
  value: string;
  file: string | null;
  error: AppError | null;
  onChange: (text: string) => void;
  onFile: (path: string | null) => void;
};

/** A chosen file is read by Rust, so its content never reaches the page. */
export function SecretFileField({ field, value, file, error, onChange, onFile }: SecretFileProps) {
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
