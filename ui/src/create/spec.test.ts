import { expect, test } from "vitest";
import { type FormPage, invalid } from "../ipc";
import { numberOrText, pageOfFault, valueAt, withValue } from "./spec";

const SPEC = { name: "demo", provider: "any" };

test("a value is set by its path, and clearing it leaves no trace", () => {
  const set = withValue(withValue(SPEC, "settings.net.port", 6443), "settings.ha", false);
  expect(set).toEqual({ ...SPEC, settings: { net: { port: 6443 }, ha: false } });
  expect(valueAt(set, "settings.net.port")).toBe(6443);
  expect(valueAt(SPEC, "settings.net.port")).toBeUndefined();
  expect(withValue(withValue(set, "settings.net.port", undefined), "settings.ha", undefined)).toStrictEqual(
    SPEC,
  );
});

test("what is no whole number reaches the provider as typed", () => {
  expect([" 80 ", "", "8o", "1e3", "1.5"].map(numberOrText)).toEqual([80, undefined, "8o", "1e3", "1.5"]);
});

test("a fault belongs to the page with its field, or else to the last", () => {
  const pages = [["location"], ["settings.port"], []].map(
    (keys) => ({ title: "", fields: keys.map((key) => ({ key })) }) as FormPage,
  );
  const fields = ["name", "location", "settings.port", "account", "settings.port.0", "unknown"];
  expect(fields.map((field) => pageOfFault(invalid(field, "", ""), pages))).toEqual([0, 0, 1, 0, 1, 2]);
});
