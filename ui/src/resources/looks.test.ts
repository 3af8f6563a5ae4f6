import { expect, test } from "vitest";
import { lookOf } from "./looks";

test.each([
  ["1/1", "Running", "good"],
  ["1/2", "Running", "warn"],
  ["0/1", "Completed", "idle"],
  ["0/1", "Init:0/2", "warn"],
  ["0/1", "Init:CrashLoopBackOff", "bad"],
  ["0/1", "ErrImagePull", "bad"],
  ["1/1", "Terminating", "warn"],
  ["", "Ready,SchedulingDisabled", "warn"],
  ["", "NotReady,SchedulingDisabled", "bad"],
  ["", "Whatever", "idle"],
  ["True", "Applied with no Error", "good"],
])("ready %s and status %s are %s", (ready, status, tone) => {
  expect(lookOf(["NAME", "READY", "STATUS"], ["x", ready, status])).toMatchObject({ word: status, tone });
});

test("without a status, readiness tells the state; a type does so only for events", () => {
  expect(lookOf(["NAME", "READY"], ["web", "1/3"])?.tone).toBe("warn");
  expect(lookOf(["LAST SEEN", "TYPE"], ["3s", "Warning"])?.tone).toBe("warn");
  expect(lookOf(["NAME", "TYPE"], ["web", "ClusterIP"])).toBeNull();
});
