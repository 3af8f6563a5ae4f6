import { ChevronRight, ChevronsUpDown } from "lucide-react";
import { useState } from "react";
import { Tag } from "../components/Badges";
import { CountField, Field } from "../components/Field";
import { Price } from "../components/Price";
import type { Control, MachineType } from "../ipc";
import { MachineTypeDialog } from "./MachineTypeDialog";
import { describeType } from "./machineTypes";
import { LabelsAndTaints, NameAndRole, type PoolProps } from "./PoolParts";
import { advancedKeys } from "./pools";
import { SpecField } from "./SpecField";
import { valueAt, withValue } from "./spec";

type Props = PoolProps & { control: Extract<Control, { kind: "machine-pools" }> };

const isSet = (value: unknown) =>
  typeof value === "object" && value !== null ? Object.keys(value).length > 0 : value !== undefined;

/** A pool of machines that the provider makes. */
export function MachinePool({ control: { types, fields }, ...props }: Props) {
  const { pool, faultAt, onChange } = props;
  const advanced = advancedKeys(fields);
  const [open, setOpen] = useState(false);
  if (!open && advanced.some(faultAt)) setOpen(true);
  const inUse = advanced.filter((key) => isSet(valueAt(pool, key))).length;
  const counted = (key: "count" | "min" | "max") => ({
    value: pool[key],
    error: faultAt(key),
    onChange: (value: number | undefined) => onChange(withValue(pool, key, value)),
  });

  return (
    <>
      <div className="pool-grid thirds">
        <NameAndRole {...props} />
        <CountField label="Machines" {...counted("count")} />
      </div>
      <TypeField {...props} types={types} />
      <button type="button" className="disclosure" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span>Advanced</span>
        {inUse > 0 && <span className="faint">{inUse} set</span>}
      </button>
      <div className="pool-grid" hidden={!open}>
        <CountField label="Minimum" help="The pool is never scaled below this." {...counted("min")} />
        <CountField label="Maximum" help="The pool is never scaled above this." {...counted("max")} />
        <LabelsAndTaints {...props} />
        {fields.map((field) => (
          <div key={field.key} className="pool-wide">
            <SpecField
              field={field}
              value={valueAt(pool, field.key)}
              error={faultAt(field.key)}
              onChange={(value) => onChange(withValue(pool, field.key, value))}
            />
          </div>
        ))}
      </div>
    </>
  );
}

function TypeField({ pool, types, faultAt, onChange }: PoolProps & { types: MachineType[] }) {
  const [choosing, setChoosing] = useState(false);
  const type = types.find(({ name }) => name === pool.machineType);
  const warning = type ? type.unavailable : pool.machineType && types.length > 0 && "Not offered here";
  return (
    <>
      <Field
        label="Machine type"
        help={types.length === 0 && "There are none to choose from. Check the account and the location."}
        error={faultAt("machineType")}
      >
        {(control) => (
          <button {...control} type="button" className="input row" onClick={() => setChoosing(true)}>
            <span className={pool.machineType ? "strong" : "faint"}>{pool.machineType ?? "Choose…"}</span>
            <span className="muted grow clip">{type && describeType(type)}</span>
            {warning && <Tag tone="warn">{warning}</Tag>}
            {type && (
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
