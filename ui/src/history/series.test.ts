import { expect, test } from "vitest";
import type { Health } from "../ipc";
import { linesOf, rangeOf, stretchesOf, timed } from "./series";

function sample(at: number, used: number | null, requested: number | null, health: Health = "healthy") {
  const usage = { capacity: null, allocatable: null, requested, used };
  const time = new Date(at * 1000).toISOString();
  return timed({ at: time, seconds: 30, health, cpuMillis: usage, memoryBytes: usage, pods: usage });
}

const samples = [
  sample(0, 1, 9),
  sample(30, 2, 9),
  sample(60, null, 9),
  sample(90, null, null, "unreachable"),
  sample(300, 0, 9),
];

test("lines break at gaps and silences, and requests stand in only where nothing was measured", () => {
  const [times, measured, requested] = linesOf(samples, "cpuMillis");
  expect(times).toEqual([0, 30, 59.8, 59.9, 60, 89.8, 89.9, 300, 329.8, 329.9]);
  expect(measured).toEqual([1, 2, 2, null, null, null, null, 0, 0, null]);
  expect(requested).toEqual([null, null, null, null, 9, 9, null, null, null, null]);
});

test("the health strip covers its range, and tells silence from not watching", () => {
  expect(stretchesOf(samples, { from: 10, to: 400 })).toEqual([
    { from: 10, to: 90, health: "healthy" },
    { from: 90, to: 120, health: "unreachable" },
    { from: 120, to: 300, health: null },
    { from: 300, to: 330, health: "healthy" },
    { from: 330, to: 400, health: null },
  ]);
});

test("a range ends with a recent sample, but never hides that sampling has stopped", () => {
  expect(rangeOf(samples, 100, 340).to).toBe(330);
  expect(rangeOf(samples, 100, 500).to).toBe(500);
});
