import type { Pool } from "../ipc";

export const FIRST_POOLS: Pool[] = [{ name: "servers", role: "control-plane" }];

/** Hosts or taints, however they were separated. */
export const words = (text: string): string[] => text.split(/[\s,;]+/).filter(Boolean);

export function newPool(pools: Pool[]): Pool {
  const names = new Set(pools.map(({ name }) => name));
  let name = "workers";
  for (let number = 2; names.has(name); number += 1) name = `workers-${number}`;
  return { name, role: "worker" };
}
