import { act, renderHook } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { isStale, readAgain, useLive } from "./useLive";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());
const pass = (ms: number) => act(() => vi.advanceTimersByTimeAsync(ms));

test("an answer stops being live when a refresh fails or hangs, until the next one", async () => {
  const read = vi.fn<() => Promise<string>>().mockResolvedValue("first");
  const { result, unmount } = renderHook(() => useLive(read));
  const shown = () => [result.current.last?.data, isStale(result.current)];
  await pass(0);
  expect(shown()).toEqual(["first", false]);

  read.mockRejectedValueOnce(new Error("down")).mockResolvedValueOnce("second");
  await pass(3000);
  expect(shown()).toEqual(["first", true]);
  await pass(3000);
  expect(shown()).toEqual(["second", false]);

  let answerLate = (_: string) => {};
  read.mockReturnValueOnce(new Promise((resolve) => (answerLate = resolve))).mockResolvedValue("third");
  await pass(11_000);
  expect(shown()).toEqual(["second", true]);
  readAgain();
  await pass(0);
  answerLate("overtaken");
  await pass(0);
  expect(shown()).toEqual(["third", false]);

  unmount();
  read.mockClear();
  await pass(60_000);
  expect(read).not.toHaveBeenCalled();
});
