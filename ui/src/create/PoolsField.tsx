import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { type Option, Select } from "../components/Choices";
import { Field, FieldError, TextField, VERBATIM } from "../components/Field";
import { type AppError, asAppError, type Field as FieldInfo, type Pool, type Role } from "../ipc";
import { count } from "../lib/format";
import { editedLabels, formatLabels } from "../lib/labels";
import { FIRST_POOLS, newPool, words } from "./pools";
import "./create.css";

export const ROLES: Record<Role, string> = { "control-plane": "Control plane", worker: "Worker" };
const ROLE_OPTIONS: Option<Role>[] = [
  { value: "control-plane", label: ROLES["control-plane"] },
  { value: "worker", label: ROLES.worker },
];

type Props = {
  field: FieldInfo;
  value: Pool[] | undefined;
  faults: AppError[];
  onChange: (pools: Pool[]) => void;
};

export function PoolsField({ field, value: pools = FIRST_POOLS, faults, onChange }: Props) {
  // The cards hold text as typed, so they start afresh when one is removed and the others move up.
  const [removals, setRemovals] = useState(0);
  const general = faults.filter((fault) => fault.field === field.key);
  return (
    <fieldset className="pools stack" aria-label={field.label}>
      {field.help && <p className="muted">{field.help}</p>}
      {[...pools.entries()].map(([index, pool]) => (
        <PoolCard
          key={`${removals}/${index}`}
          number={index + 1}
          pool={pool}
          faultAt={(key) =>
            faults.find((fault) => `${fault.field}.`.startsWith(`${field.key}.${index}.${key}.`)) ?? null
          }
          onChange={(next) => onChange(pools.map((old) => (old === pool ? next : old)))}
          onRemove={
            pools.length > 1
              ? () => {
                  setRemovals(removals + 1);
                  onChange(pools.filter((other) => other !== pool));
                }
              : undefined
          }
        />
      ))}
      {general.map((fault) => (
        <FieldError key={fault.message} error={fault} />
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...pools, newPool(pools)])}>
          Add a pool
        </Button>
      </div>
    </fieldset>
  );
}

type CardProps = {
  number: number;
  pool: Pool;
  faultAt: (key: keyof Pool) => AppError | null;
  onChange: (pool: Pool) => void;
  onRemove?: () => void;
};

function PoolCard({ number, pool, faultAt, onChange, onRemove }: CardProps) {
  const [hosts, setHosts] = useState((pool.hosts ?? []).join("\n"));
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
    <section className="card padded pool" aria-label={`Pool ${number}`}>
      <TextField
        label="Pool name"
        value={pool.name}
        error={faultAt("name")}
        onChange={(name) => onChange({ ...pool, name })}
      />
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
      <div className="pool-hosts">
        <Field
          label="Machines"
          help={`One per line. ${count(pool.hosts?.length ?? 0, "machine")}.`}
          error={faultAt("hosts")}
        >
          {(control) => (
            <textarea
              {...control}
              {...VERBATIM}
              className="input"
              rows={4}
              placeholder={"10.0.0.11\nops@node-2.example.com:2222"}
              value={hosts}
              onChange={({ target }) => {
                setHosts(target.value);
                onChange({ ...pool, hosts: words(target.value) });
              }}
            />
          )}
        </Field>
      </div>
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
      {onRemove && (
        <div className="pool-remove">
          <Button
            small
            variant="ghost"
            icon={Trash2}
            aria-label={`Remove pool ${number}`}
            onClick={onRemove}
          />
        </div>
      )}
    </section>
  );
}
