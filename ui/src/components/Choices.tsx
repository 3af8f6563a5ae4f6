import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { TextInput } from "./Field";

type CheckboxProps = Omit<ComponentProps<"input">, "onChange"> & {
  mixed?: boolean;
  onChange: (checked: boolean) => void;
};

export function Checkbox({ mixed = false, onChange, children, ...rest }: CheckboxProps) {
  return (
    <label className="check">
      <input
        type="checkbox"
        className="tick"
        ref={(input) => {
          if (input) input.indeterminate = mixed;
        }}
        {...rest}
        onChange={(event) => onChange(event.target.checked)}
      />
      {children}
    </label>
  );
}

export type Option<Value extends string> = {
  value: Value;
  label: string;
  detail?: ReactNode;
  disabled?: boolean;
};
type OneOf<Value extends string> = {
  options: Option<Value>[];
  value: Value | null;
  onChange: (value: Value) => void;
};

export function Select<Value extends string>({
  options,
  value,
  onChange,
  ...rest
}: OneOf<Value> & Omit<ComponentProps<"select">, "value" | "onChange">) {
  return (
    <span className="select">
      <select
        className="input"
        {...rest}
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value as Value)}
      >
        {value === null && (
          <option value="" disabled>
            Choose…
          </option>
        )}
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

/** Radio buttons: as cards with their details, or as one compact strip. */
export function Radios<Value extends string>({
  label,
  look,
  options,
  value,
  onChange,
}: OneOf<Value> & { label: string; look: "cards" | "strip" }) {
  const name = useId();
  return (
    <fieldset className={`radio-${look}`} aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input
            type="radio"
            className={look === "cards" ? "dot" : undefined}
            name={name}
            checked={option.value === value}
            disabled={option.disabled}
            onChange={() => onChange(option.value)}
          />
          <div>
            <span className="radio-title">{option.label}</span>
            {option.detail && <div className="muted">{option.detail}</div>}
          </div>
        </label>
      ))}
    </fieldset>
  );
}

export function SearchInput({ label, ...rest }: ComponentProps<typeof TextInput> & { label: string }) {
  return (
    <span className="search">
      <Search />
      <TextInput aria-label={label} placeholder={label} {...rest} />
    </span>
  );
}

/** A copy of the set, with the value in it or not. */
export function toggled<T>(set: ReadonlySet<T>, value: T, included: boolean): Set<T> {
  const next = new Set(set);
  if (included) next.add(value);
  else next.delete(value);
  return next;
}
