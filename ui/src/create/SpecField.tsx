import { Checkbox, Select } from "../components/Choices";
import { Field, FieldError, TextField } from "../components/Field";
import type { AppError, Field as FieldInfo } from "../ipc";
import { numberOrText } from "./spec";

type Props = { field: FieldInfo; value: unknown; error: AppError | null; onChange: (value: unknown) => void };

/** One field as its provider describes it. */
export function SpecField({ field, value, error, onChange }: Props) {
  const { control, label } = field;
  const help = field.help ?? (field.required || field.default !== null ? null : "Optional.");
  const effective = value ?? field.default;

  if (control.kind === "toggle") {
    return (
      <div className="field">
        <Checkbox checked={effective === true} onChange={onChange}>
          {label}
        </Checkbox>
        {error ? <FieldError error={error} /> : field.help && <p className="help">{field.help}</p>}
      </div>
    );
  }
  if (control.kind === "choice") {
    const chosen = control.choices.find((choice) => choice.value === effective);
    return (
      <Field
        label={label}
        help={[chosen?.detail?.replace(/\.?$/, "."), help].filter(Boolean).join(" ")}
        error={error}
      >
        {(props) => (
          <Select {...props} options={control.choices} value={chosen?.value ?? null} onChange={onChange} />
        )}
      </Field>
    );
  }
  const placeholder = ("placeholder" in control ? control.placeholder : null) ?? field.default;
  return (
    <TextField
      label={label}
      help={help}
      error={error}
      type={control.kind === "secret" || control.kind === "secret-file" ? "password" : "text"}
      inputMode={control.kind === "number" ? "numeric" : undefined}
      placeholder={placeholder?.toString()}
      value={String(value ?? "")}
      onChange={(text) => onChange(control.kind === "number" ? numberOrText(text) : text || undefined)}
    />
  );
}
