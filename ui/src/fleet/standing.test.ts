import { expect, test } from "vitest";
import { costStanding } from "./standing";

const read = (amount: string) => ({
  monthly: { amount, currency: "EUR" },
  checkedAt: "2027-01-01T12:00:00Z",
});

test("a zero that was read before an operation's end is not shown as a cost", () => {
  expect(costStanding(read("0.00"), { finishedAt: null })).toBe("unknown");
  expect(costStanding(read("0"), { finishedAt: "2027-01-01T12:00:00.5Z" })).toBe("unknown");
  expect(costStanding(read("9.50"), { finishedAt: null })).toBe("changing");
});

test("a cost holds with no operation, or if it was read after the operation stopped", () => {
  expect(costStanding(read("0"), undefined)).toBe("settled");
  expect(costStanding(read("0"), { finishedAt: "2027-01-01T11:59:00Z" })).toBe("settled");
});
