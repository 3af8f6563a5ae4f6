import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useRef } from "react";
import type { AppError } from "../ipc";
import { followRefusals } from "../lib/focus";
import { splitList } from "../lib/listed";

/** Keeps an error for the field that it names. One with a list is too long to stand there. */
export const errorAt = (error: AppError | null | undefined, field: string): AppError | null =>
  error?.field === field && splitList(error.message)[1].length === 0 ? error : null;

/** Keeps an error that none of these fields will show. */
export const errorBeyond = (error: AppError | null | undefined, fields: string[]): AppError | null =>
  error && !fields.some((field) => errorAt(error, field)) ? error : null;

/** Enter submits from a drop-down list as from any field, and Ctrl+Enter from several lines of text. */
function submitByEnter(event: KeyboardEvent<HTMLFormElement>) {
  const { key, target, currentTarget: form } = event;
  const submits =
    target instanceof HTMLSelectElement ||
    (target instanceof HTMLTextAreaElement && (event.ctrlKey || event.metaKey));
  if (key !== "Enter" || !submits || target.form !== form) return;
  event.preventDefault();
  form.querySelector<HTMLElement>("[type=submit]")?.click();
}

/** If what it sent is refused, the first field at fault takes the focus, unless the user has moved on. */
export function Form({
  onSubmit,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  const stopFollowing = useRef(() => {});
  return (
    <form
      noValidate
      {...rest}
      onKeyDownCapture={() => stopFollowing.current()}
      onKeyDown={submitByEnter}
      onPointerDownCapture={() => stopFollowing.current()}
      onSubmit={(event) => {
        event.preventDefault();
        // React lets events rise out of a dialog into a form that opened it.
        event.stopPropagation();
        stopFollowing.current();
        stopFollowing.current = followRefusals(event.currentTarget);
        onSubmit();
      }}
    />
  );
}

export type FieldProps = { label: string; help?: ReactNode; error?: AppError | null };
type ControlProps = { id: string; "aria-invalid": boolean; "aria-describedby": string };

export function Field({
  label,
  help,
  error,
  children,
}: FieldProps & { children: (props: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
      {error ? (
        <FieldError id={`${id}-note`} error={error} />
      ) : (
        help && (
          <p id={`${id}-note`} className="help">
            {help}
          </p>
        )
      )}
    </div>
  );
}

export function FieldError({ id, error }: { id?: string; error: AppError }) {
  return (
    <p id={id} className="field-error" role="alert">
      {error.message} <span className="muted">{error.action}</span>
    </p>
  );
}

type InputProps = Omit<ComponentProps<"input">, "onChange"> & { onChange: (value: string) => void };

/** Names and secrets are no prose: nothing corrects, completes or remembers them. */
export const VERBATIM = { autoComplete: "off", autoCorrect: "off", autoCapitalize: "off", spellCheck: false };

export function TextInput({ onChange, ...rest }: InputProps) {
  return (
    <input className="input" {...VERBATIM} {...rest} onChange={(event) => onChange(event.target.value)} />
  );
}

export function TextField({ label, help, error, ...input }: FieldProps & InputProps) {
  return (
    <Field label={label} help={help} error={error}>
      {(control) => <TextInput {...control} {...input} />}
    </Field>
  );
}

type LinesProps = FieldProps & { value: string; placeholder?: string; onChange: (text: string) => void };

export function LinesField({ label, help, error, onChange, ...rest }: LinesProps) {
  return (
    <Field label={label} help={help} error={error}>
      {(control) => (
        <textarea
          {...control}
          {...VERBATIM}
          {...rest}
          className="input"
          rows={4}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

type CountProps = FieldProps & { value: number | undefined; onChange: (value: number | undefined) => void };

/** Takes digits only, since a spec has no room for any other count. */
export function CountField({ value, onChange, ...rest }: CountProps) {
  return (
    <TextField
      {...rest}
      inputMode="numeric"
      value={String(value ?? "")}
      onChange={(text) => /^\d{0,4}$/.test(text.trim()) && onChange(text.trim() ? Number(text) : undefined)}
    />
  );
}

export function LabelsField(props: Omit<FieldProps, "label"> & InputProps & { label?: string }) {
  return (
    <TextField
      label="Labels"
      placeholder="env=prod, team=web"
      help="Optional. The fleet can be filtered by them."
      {...props}
    />
  );
}
