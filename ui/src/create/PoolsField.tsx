import { Plus, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "../components/Button";
import { FieldError } from "../components/Field";
import type { AppError, Field as FieldInfo, Pool } from "../ipc";
import { focusFirstField } from "../lib/focus";
import { HostPool } from "./HostPool";
import { MachinePool } from "./MachinePool";
import { firstPools, newMachinePool, newPool, poolKeys } from "./pools";
import { isWithin } from "./spec";
import "./create.css";

type Props = {
  field: FieldInfo;
  value: Pool[] | undefined;
  faults: AppError[];
  /** Without labels and taints. */
  isPlain: boolean;
  onChange: (pools: Pool[]) => void;
};

export function PoolsField({ field, value, faults, isPlain, onChange }: Props) {
  // The cards hold text as typed, so they start afresh when one is removed and the others move up.
  const [removals, setRemovals] = useState(0);
  const list = useRef<HTMLFieldSetElement>(null);
  const adder = useRef<HTMLButtonElement>(null);
  const { control } = field;
  const pools = value ?? firstPools(control);
  const isOfPool = (fault: AppError, index: number) => isWithin(fault.field, `${field.key}.${index}`);
  const general = faults.filter(
    (fault) => isWithin(fault.field, field.key) && !pools.some((_, index) => isOfPool(fault, index)),
  );

  function card(pool: Pool, index: number) {
    const isAt = (fault: AppError, key: string) => isWithin(fault.field, `${field.key}.${index}.${key}`);
    const props = {
      pool,
      faultAt: (key: string) => faults.find((fault) => isAt(fault, key)) ?? null,
      onChange: (next: Pool) => onChange(pools.map((old) => (old === pool ? next : old))),
    };
    const unplaced = faults.filter(
      (fault) => isOfPool(fault, index) && !poolKeys(control).some((key) => isAt(fault, key)),
    );
    return (
      <section
        key={`${removals}/${index}`}
        className="card padded pool stack"
        aria-label={`Pool ${index + 1}`}
      >
        {control.kind === "machine-pools" ? (
          <MachinePool {...props} control={control} isPlain={isPlain} />
        ) : (
          <HostPool {...props} />
        )}
        {unplaced.map((fault) => (
          <FieldError key={fault.message} error={fault} />
        ))}
        {pools.length > 1 && (
          <div className="pool-remove">
            <Button
              small
              variant="ghost"
              icon={Trash2}
              aria-label={`Remove pool ${index + 1}`}
              onClick={() => {
                setRemovals(removals + 1);
                onChange(pools.filter((other) => other !== pool));
                adder.current?.focus();
              }}
            />
          </div>
        )}
      </section>
    );
  }

  const another = control.kind === "machine-pools" ? newMachinePool(pools, control) : newPool(pools);
  function add() {
    flushSync(() => onChange([...pools, another]));
    focusFirstField(list.current?.querySelector(".pool:last-of-type") ?? null);
  }

  return (
    <fieldset ref={list} className="pools stack" aria-label={field.label}>
      {field.help && <p className="muted">{field.help}</p>}
      {pools.map(card)}
      {general.map((fault) => (
        <FieldError key={fault.message} error={fault} />
      ))}
      <div className="row">
        <Button ref={adder} icon={Plus} onClick={add}>
          Add a pool
        </Button>
      </div>
    </fieldset>
  );
}
