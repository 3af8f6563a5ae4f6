import { useState } from "react";
import { type Option, Select } from "../components/Choices";
import { Field, TextField } from "../components/Field";
import { type AppError, asAppError, type Pool, type Role } from "../ipc";
import { editedLabels, formatLabels } from "../lib/labels";
import { ROLES, words } from "./pools";

const ROLE_OPTIONS: Option<Role>[] = [
  { value: "control-plane", label: ROLES["control-plane"] },
  { value: "worker", label: ROLES.worker },
];

export type PoolProps = {
  pool: Pool;
  /** The key starts at the pool. */
  faultAt: (key: string) => AppError | null;
  onChange: (pool: Pool) => void;
};

export function PoolName({ pool, faultAt, onChange }: PoolProps) {
  return (
    <TextField
      label="Pool name"
      value={pool.name}
      error={faultAt("name")}
      onChange={(name) => onChange({ ...pool, name })}
    />
  );
}

export function PoolRole({ pool, faultAt, onChange }: PoolProps) {
  return (
    <Field label="Role" error={faultAt("role")}>
      {(control) => (
        <Select
          {...control}
          options={ROLE_OPTIONS}
          value={pool.role}
          onChange={(role) => onChange({ ...pool, role })}
        />
      )}
    </Field>
  );
}

export function LabelsAndTaints({ pool, faultAt, onChange }: PoolProps) {
  const [labels, setLabels] = useState(formatLabels(pool.labels ?? {}));
  const [taints, setTaints] = useState((pool.taints ?? []).join(", "));
  const [unreadable, setUnreadable] = useState<AppError | null>(null);

  function editLabels(text: string) {
    setLabels(text);
    try {
      onChange({ ...pool, labels: editedLabels(pool.labels ?? {}, text) });
      setUnreadable(null);
    } catch (cause) {
      // Passed on as a label that is sure to be refused, so that the wizard does not go on without it.
      onChange({ ...pool, labels: { [text]: "" } });
      setUnreadable(asAppError(cause));
    }
  }

  return (
    <>
      <TextField
        label="Node labels"
        placeholder="tier=gpu"
        value={labels}
        error={unreadable ?? faultAt("labels")}
        onChange={editLabels}
      />
      <TextField
        label="Taints"
        placeholder="gpu=true:NoSchedule"
        value={taints}
        error={faultAt("taints")}
        onChange={(text) => {
          setTaints(text);
          onChange({ ...pool, taints: words(text) });
        }}
      />
    </>
  );
}
