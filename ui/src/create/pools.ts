import type { Control, Field, Pool, Role } from "../ipc";
import { valueAt, withValue } from "./spec";

export type MachinePools = Extract<Control, { kind: "machine-pools" }>;

export const ROLES: Record<Role, string> = { "control-plane": "Control plane", worker: "Worker" };

export const FIRST_POOLS: Pool[] = [{ name: "servers", role: "control-plane" }];

/** Hosts or taints, however they were separated. */
export const words = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);

export const advancedKeys = (extra: Field[]): string[] => [
  "min",
  "max",
  "labels",
  "taints",
  ...extra.filter(({ required }) => !required).map(({ key }) => key),
];

/** The keys that a pool's card has a field for. */
export function poolKeys(control: Control): string[] {
  if (control.kind !== "machine-pools") return ["name", "role", "hosts", "labels", "taints"];
  const { workersOnly, types, fields } = control;
  return [
    "name",
    "count",
    ...(workersOnly ? [] : ["role"]),
    ...(types.length > 0 ? ["machineType"] : []),
    ...advancedKeys([]),
    ...fields.map(({ key }) => key),
  ];
}

export function newPool(pools: Pool[]): Pool {
  const names = new Set(pools.map(({ name }) => name));
  let name = "workers";
  for (let number = 2; names.has(name); number += 1) name = `workers-${number}`;
  return { name, role: "worker" };
}

/** One machine like those of the last pool. */
export function newMachinePool(pools: Pool[], { types, fields }: MachinePools): Pool {
  const last = pools.at(-1);
  const machineType = types.length > 0 ? last?.machineType : undefined;
  return fields
    .filter(({ required }) => required)
    .reduce<Pool>(
      (pool, field) =>
        withValue(pool, field.key, (last && valueAt(last, field.key)) ?? field.default ?? undefined),
      { ...newPool(pools), count: 1, machineType },
    );
}

export const firstPools = (control: Control): Pool[] =>
  control.kind === "machine-pools" && control.workersOnly ? [newMachinePool([], control)] : FIRST_POOLS;
