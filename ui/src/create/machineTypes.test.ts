import { expect, test } from "vitest";
import type { MachineType } from "../ipc";
import { arrangeTypes, type TypeOrder } from "./machineTypes";

const type = (name: string, amount: string | null, more: Partial<MachineType> = {}): MachineType => ({
  name,
  cores: 2,
  memoryGb: 4,
  diskGb: 40,
  detail: "Shared x86",
  monthly: amount === null ? null : { amount, currency: "EUR" },
  unavailable: null,
  ...more,
});
const TYPES = [
  type("m10", "10.5", { cores: 8, detail: "Shared Arm" }),
  type("gone", "1", { unavailable: "Out of stock" }),
  type("unpriced", null),
  type("m9", "9"),
];
const names = (text: string, by: TypeOrder["by"], rising: boolean) =>
  arrangeTypes(TYPES, text, { by, rising }).map(({ name }) => name);

test("what has no price or cannot be ordered comes last, whichever way prices are sorted", () => {
  expect(names("", "monthly", true)).toEqual(["m9", "m10", "unpriced", "gone"]);
  expect(names("", "monthly", false)).toEqual(["m10", "m9", "unpriced", "gone"]);
});

test("names sort by their numbers, and a filter needs every word", () => {
  expect(names("m", "name", true)).toEqual(["m9", "m10"]);
  expect(names("ARM shared", "cores", true)).toEqual(["m10"]);
});
