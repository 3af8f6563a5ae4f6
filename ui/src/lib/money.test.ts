import { expect, test } from "vitest";
import { formatChange, formatMoney, formatTotal } from "./money";

const eur = (amount: string) => ({ amount, currency: "EUR" });

test("half a cent is rounded away from zero, which floating point gets wrong", () => {
  expect(["1.005", "1234.5", "-1.005", "-0.5", "7"].map(eur).map(formatMoney)).toEqual([
    "€1.01",
    "€1,234.50",
    "-€1.01",
    "-€0.50",
    "€7.00",
  ]);
});

test("a change carries its sign, unless it is none", () => {
  expect(["4", "-4", "0", "-0.001"].map(eur).map(formatChange)).toEqual([
    "+€4.00",
    "-€4.00",
    "€0.00",
    "€0.00",
  ]);
});

test("a currency is not assumed, and an odd one stays text", () => {
  expect(formatMoney({ amount: "3", currency: "USD" })).toBe("$3.00");
  expect(formatMoney({ amount: "3", currency: "credits" })).toBe("3.00 credits");
});

test("a total is rounded once, and is unknown if any part is", () => {
  expect(formatTotal(["0.004", "0.004", "0.1"].map(eur))).toBe("€0.11");
  expect(formatTotal([eur("1"), null])).toBeNull();
  expect(formatTotal([eur("1"), { amount: "1", currency: "USD" }])).toBeNull();
  expect(formatTotal([])).toBeNull();
});
