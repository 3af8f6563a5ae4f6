import { expect, test } from "vitest";
import { isSameHost } from "./address";

test("an API address is recognised with or without scheme and port, and never by a prefix", () => {
  expect(isSameHost("https://203.0.113.1:6443", "203.0.113.1")).toBe(true);
  expect(isSameHost("https://API.example.com", "api.example.com:443")).toBe(true);
  expect(isSameHost("https://203.0.113.10", "203.0.113.1")).toBe(false);
  expect(isSameHost(undefined, null)).toBe(false);
  expect(isSameHost("not an address", "not an address")).toBe(false);
});
