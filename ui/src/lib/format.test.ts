import { expect, test } from "vitest";
import {
  formatBytes,
  formatCores,
  formatDuration,
  formatRelative,
  formatShare,
  splitName,
  splitNodeName,
} from "./format";

test("a small amount is not rounded to nothing", () => {
  expect([1, 250, 11_440].map(formatCores)).toEqual(["0.001", "0.25", "11.4"]);
  expect([0, 0.001, 0.384, 1.2].map(formatShare)).toEqual(["0%", "<1%", "38%", "120%"]);
});

test("rounding moves on to the next unit", () => {
  expect([0, 1536, 2 ** 20 - 1, 2 ** 34].map(formatBytes)).toEqual(["0 B", "1.5 KiB", "1 MiB", "16 GiB"]);
  expect(formatDuration("2030-01-01T00:00:00Z", "2030-01-01T00:01:59.7Z")).toBe("2 min 0 s");
});

test("times are relative in both directions", () => {
  const now = Date.parse("2030-01-10T00:00:00Z");
  const times = ["2030-01-09T23:59:30Z", "2030-01-09T23:59:00.123456789Z", "2030-01-13T00:00:00Z"];
  expect(times.map((time) => formatRelative(time, now))).toEqual(["just now", "just now", "in 3 days"]);
  expect(formatRelative("2030-01-09T23:00:00Z", now)).toBe("1 hour ago");
});

test("a long name's last part is told from its start", () => {
  expect(splitName("arn:aws:eks:eu-west-1:123456789012:cluster/shop")).toEqual([
    "arn:aws:eks:eu-west-1:123456789012:cluster/",
    "shop",
  ]);
  expect(splitName("gke_project-1_europe-west1_prod-eu")[1]).toBe("prod-eu");
  const long = "payments-settlement-and-reconciliation-production-blue";
  expect(splitName(`arn:aws:eks:eu-west-1:123456789012:cluster/${long}`)[1]).toBe(long);
  expect(splitName("team/shop")).toEqual(["", "team/shop"]);
});

test("a long node name keeps its last part, unless that is a domain", () => {
  expect(splitNodeName("shoot--shop--default-z1-x7k2p")).toEqual(["shoot--shop--default-z1", "-x7k2p"]);
  expect(splitNodeName("ip-10-0-1-2.eu-west-1.compute.internal")[0]).toBe("");
  expect(splitNodeName("worker-1")).toEqual(["", "worker-1"]);
});
