import type { Control, Field, Pool, Role } from "../ipc";

export const ROLES: Record<Role, string> = { "control-plane": "Control plane", worker: "Worker" };

export const FIRST_POOLS: Pool[] = [{ name: "servers", role: "control-plane" }];

/** Hosts or taints, however they were separated. */
export const words = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);

export const advancedKeys = (extra: Field[]): string[] => [
  "min",
  "max",
  "labels",
  "taints",
  ...extra.map(({ key }) => key),
];

/** The keys that a pool's card has a field for. */
export const poolKeys = (control: Control): string[] =>
  control.kind === "machine-pools"
    ? ["name", "role", "count", "machineType", ...advancedKeys(control.fields)]
    : ["name", "role", "hosts", "labels", "taints"];

export function newPool(pools: Pool[]): Pool {
  const names = new Set(pools.map(({ name }) => name));
  let name = "workers";
  for (let number = 2; names.has(name); number += 1) name = `workers-${number}`;
  return { name, role: "worker" };
}
