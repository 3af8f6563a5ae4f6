import { act, cleanup, renderHook } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { LogRequest } from "../ipc";
import { useLog } from "./useLog";

const call = vi.hoisted(() => vi.fn());
vi.mock("../ipc", async (original) => ({ ...(await original<object>()), call }));

const request = {} as LogRequest;
const query = { search: "", offset: null, limit: 1 };
const pass = (ms: number) => act(() => vi.advanceTimersByTimeAsync(ms));
let open: string | null;
let refusal: string | null;
let openings: number;

beforeEach(() => {
  vi.useFakeTimers();
  [open, refusal, openings] = [null, null, 0];
  call.mockImplementation(async (command, { id }) => {
    if (command === "log_close") return;
    if (command === "log_open") {
      openings += 1;
      if (refusal) throw { code: refusal, action: "" };
      open = `log ${openings}`;
      return open;
    }
    if (id !== open) throw { code: "not-found", action: "" };
    return { revision: 1, dropped: 0, lines: [id] };
  });
});
afterEach(() => {
  cleanup();
  vi.useRealTimers();
});

async function closedLog(code: string | null, isGone: boolean) {
  const { result, rerender } = renderHook((gone) => useLog(request, query, gone), { initialProps: false });
  await pass(0);
  rerender(isGone);
  [open, refusal] = [null, code];
  await pass(2000);
  await pass(60_000);
  expect(result.current).toMatchObject({ isOld: true, page: { lines: ["log 1"] } });
  return result;
}

test("a closed log keeps its lines, and opens again once the cluster is back", async () => {
  const log = await closedLog("unavailable", false);
  expect(openings).toBeLessThan(10);
  refusal = null;
  await pass(15_000);
  expect(log.current.page?.lines).toEqual([`log ${openings}`]);
  expect(log.current.isOld ?? log.current.error).toBeUndefined();
});

test("a refusal is not tried again", async () => {
  await closedLog("forbidden", false);
  expect(openings).toBe(2);
});

test("the log of what is gone is not opened under its name again", async () => {
  await closedLog(null, true);
  expect(openings).toBe(1);
});
