import { useState } from "react";
import { Checkbox, Select } from "../components/Choices";
import { Field, FieldError, type FieldProps, LinesField, TextField } from "../components/Field";
import type { AppError, Field as FieldInfo } from "../ipc";
import { words } from "./pools";
import { numberOrText } from "./spec";

type Props = {
  field: FieldInfo;
  value: unknown;
  error: AppError | null;
  disabled?: boolean;
  onChange: (value: unknown) => void;
};

/** One field as its provider describes it. */
export function SpecField({ field, value, error, disabled, onChange }: Props) {
  const { control, label } = field;
  const help = field.help ?? (field.required || field.default !== null ? null : "Optional.");
  const effective = value ?? field.default;

  if (control.kind === "toggle") {
    return (
      <div className="field">
        <Checkbox checked={effective === true} disabled={disabled} onChange={onChange}>
          {label}
        </Checkbox>
        {error ? <FieldError error={error} /> : field.help && <p className="help">{field.help}</p>}
      </div>
    );
  }
  if (control.kind === "choice") {
    const chosen = control.choices.find((choice) => choice.value === String(effective));
    // A value that is no longer on offer is still what the spec says.
    const held = !chosen && value ? [{ value: String(value), label: String(value) }] : [];
    const unset = !field.required && field.default === null ? [{ value: "", label: "Not set" }] : [];
    const options = [...unset, ...held, ...control.choices];
    return (
      <Field
        label={label}
        help={[chosen?.detail?.replace(/\.?$/, "."), help].filter(Boolean).join(" ")}
        error={error}
      >
        {(props) => (
          <Select
            {...props}
            options={options}
            disabled={disabled || options.length === 0}
            value={(chosen ?? held[0] ?? unset[0])?.value ?? null}
            onChange={(next) => onChange(next || undefined)}
          />
        )}
      </Field>
    );
  }
  const placeholder = ("placeholder" in control ? control.placeholder : null) ?? field.default;
  const shared = { label, help, error, disabled, placeholder: placeholder?.toString() };
  if (control.kind === "list") return <ListField {...shared} value={value} onChange={onChange} />;
  if (control.kind === "lines") {
    return (
      <LinesField {...shared} value={String(value ?? "")} onChange={(text) => onChange(text || undefined)} />
    );
  }
  return (
    <TextField
      {...shared}
      type={control.kind === "secret" || control.kind === "secret-file" ? "password" : "text"}
      inputMode={control.kind === "number" ? "numeric" : undefined}
      value={String(value ?? "")}
      onChange={(text) => onChange(control.kind === "number" ? numberOrText(text) : text || undefined)}
    />
  );
}

type ListProps = FieldProps & Pick<Props, "value" | "onChange"> & { placeholder?: string };

function ListField({ value, onChange, ...rest }: ListProps) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <TextField
      {...rest}
      value={typed ?? [value ?? []].flat().join(", ")}
      onChange={(text) => {
        setTyped(text);
        const items = words(text);
        onChange(items.length > 0 ? items : undefined);
      }}
    />
  );
}
