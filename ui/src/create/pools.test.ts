import { expect, test } from "vitest";
import type { Field } from "../ipc";
import {
  FIRST_POOLS,
  firstPools,
  type MachinePools,
  newMachinePool,
  newPool,
  poolKeys,
  words,
} from "./pools";

test("hosts may be pasted as lines or as a list", () => {
  expect(words(" a.example,ops@10.0.0.2:22;\r\n[fd00::1]:22\n\n")).toEqual([
    "a.example",
    "ops@10.0.0.2:22",
    "[fd00::1]:22",
  ]);
});

test("a new pool gets a free name", () => {
  const pools = [...FIRST_POOLS, newPool(FIRST_POOLS)];
  expect([...pools, newPool(pools)].map(({ name }) => name)).toEqual(["servers", "workers", "workers-2"]);
});

const setting = (key: string, required: boolean) =>
  ({ key: `settings.${key}`, required, default: 4 }) as Field;
const BY_SIZE: MachinePools = {
  kind: "machine-pools",
  types: [],
  fields: [setting("cores", true), setting("disk", false)],
  suggested: [],
  workersOnly: true,
};

test("a managed service starts with workers, and a further pool has the last one's required fields", () => {
  expect(firstPools(BY_SIZE)).toEqual([
    { name: "workers", role: "worker", count: 1, settings: { cores: 4 } },
  ]);
  const last = { name: "big", role: "worker" as const, settings: { cores: 16, disk: 80 } };
  expect(newMachinePool([last], BY_SIZE).settings).toEqual({ cores: 16 });
});

test("a fault is not left to a field that the card lacks", () => {
  expect(poolKeys(BY_SIZE)).toContain("settings.cores");
  expect(poolKeys(BY_SIZE)).not.toContain("role");
  expect(poolKeys(BY_SIZE)).not.toContain("machineType");
});
