import { expect, test } from "vitest";
import { FIRST_POOLS, newPool, words } from "./pools";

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
