import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { DrainPlan, ObjectRef } from "../ipc";
import { DRAIN_MINUTES, drain } from "./drain";

const send = vi.hoisted(() => vi.fn(async () => ({ left: [["shop/web", "A budget forbids it."]] })));
vi.mock("../ipc", () => ({ confirmOnce: () => send }));

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());
const start = (stop: AbortSignal) => drain({} as ObjectRef, {} as DrainPlan, stop, () => {});

test("a drain that gets nowhere gives up", async () => {
  const ended = vi.fn();
  start(new AbortController().signal).then(ended);
  await vi.advanceTimersByTimeAsync(DRAIN_MINUTES * 60_000 - 5000);
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5000);
  expect(ended).toHaveBeenCalledWith("timed-out");
});

test("a stopped drain asks for nothing more", async () => {
  const stop = new AbortController();
  const end = start(stop.signal);
  await vi.advanceTimersByTimeAsync(3000);
  send.mockClear();
  stop.abort();
  expect(await end).toBe("stopped");
  expect(send).not.toHaveBeenCalled();
});
