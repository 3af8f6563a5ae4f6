import { useState } from "react";
import { Select } from "../components/Choices";
import { Field, TextInput } from "../components/Field";
import { type AppError, useReply } from "../ipc";

type Props = { account: string; value: string; error: AppError | null; onChange: (name: string) => void };

/** A choice where the account may list namespaces. Otherwise, or until it has, the name is typed. */
export function NamespaceField({ account, value, error, onChange }: Props) {
  const names = useReply("guest_namespaces", { account }).data ?? [];
  const [isTyped, setTyped] = useState(false);
  return (
    <Field label="Namespace" help="Where its machines are." error={error}>
      {(control) =>
        names.length > 0 && !isTyped ? (
          <Select
            {...control}
            options={names.map((name) => ({ value: name, label: name }))}
            value={value || null}
            onChange={onChange}
          />
        ) : (
          <TextInput
            {...control}
            value={value}
            onChange={(text) => {
              setTyped(true);
              onChange(text);
            }}
          />
        )
      }
    </Field>
  );
}
