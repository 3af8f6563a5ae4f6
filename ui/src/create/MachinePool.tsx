import { ChevronsUpDown } from "lucide-react";
import { useState } from "react";
import { Advanced } from "../components/Advanced";
import { Tag } from "../components/Badges";
import { CountField, Field } from "../components/Field";
import { Price } from "../components/Price";
import type { Field as FieldInfo, MachineType } from "../ipc";
import { MachineTypeDialog } from "./MachineTypeDialog";
import { describeType, hasPrices } from "./machineTypes";
import { LabelsAndTaints, PoolName, type PoolProps, PoolRole } from "./PoolParts";
import { advancedKeys, type MachinePools } from "./pools";
import { SpecField } from "./SpecField";
import { valueAt, withValue } from "./spec";

type Props = PoolProps & { control: MachinePools; isPlain: boolean };

const isSet = (value: unknown) =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : value !== undefined;

const isWide = ({ control, required }: FieldInfo) =>
  control.kind === "lines" || (control.kind === "toggle" && required);

/** A pool of machines that the provider makes. */
export function MachinePool({ control: { types, fields, workersOnly }, isPlain, ...props }: Props) {
  const { pool, faultAt, onChange } = props;
  const advanced = advancedKeys(fields);
  const inUse = advanced.filter((key) => isSet(valueAt(pool, key))).length;
  const counted = (key: "count" | "min" | "max") => ({
    value: pool[key],
    error: faultAt(key),
    onChange: (value: number | undefined) => onChange(withValue(pool, key, value)),
  });
  const extra = (field: FieldInfo) => (
    <div key={field.key} className={isWide(field) ? "pool-wide" : undefined}>
      <SpecField
        field={field}
        value={valueAt(pool, field.key)}
        error={faultAt(field.key)}
        onChange={(value) => onChange(withValue(pool, field.key, value))}
      />
    </div>
  );

  return (
    <>
      <div className={workersOnly ? "pool-grid" : "pool-grid thirds"}>
        <PoolName {...props} />
        {!workersOnly && <PoolRole {...props} />}
        <CountField label="Machines" {...counted("count")} />
        {fields.filter(({ required }) => required).map(extra)}
      </div>
      {types.length > 0 && <TypeField {...props} types={types} />}
      <Advanced className="pool-grid" inUse={inUse} hasFault={advanced.some(faultAt)}>
        <CountField label="Minimum" help="The pool is never scaled below this." {...counted("min")} />
        <CountField label="Maximum" help="The pool is never scaled above this." {...counted("max")} />
        {!isPlain && <LabelsAndTaints {...props} />}
        {fields.filter(({ required }) => !required).map(extra)}
      </Advanced>
    </>
  );
}

function TypeField({ pool, types, faultAt, onChange }: PoolProps & { types: MachineType[] }) {
  const [choosing, setChoosing] = useState(false);
  const type = types.find(({ name }) => name === pool.machineType);
  const warning = type ? type.unavailable : pool.machineType && "Not offered here";
  return (
    <>
      <Field label="Machine type" error={faultAt("machineType")}>
        {(control) => (
          <button {...control} type="button" className="input row" onClick={() => setChoosing(true)}>
            <span className={pool.machineType ? "strong" : "faint"}>{pool.machineType ?? "Choose…"}</span>
            <span className="muted grow clip">{type && describeType(type)}</span>
            {warning && <Tag tone="warn">{warning}</Tag>}
            {type && hasPrices(types) && (
              <span>
                <Price money={type.monthly} perMonth />
                {type.monthly && <span className="muted"> each</span>}
              </span>
            )}
            <ChevronsUpDown className="faint" />
          </button>
        )}
      </Field>
      {choosing && (
        <MachineTypeDialog
          pool={pool.name}
          types={types}
          chosen={pool.machineType}
          onChoose={(machineType) => onChange({ ...pool, machineType })}
          onClose={() => setChoosing(false)}
        />
      )}
    </>
  );
}
