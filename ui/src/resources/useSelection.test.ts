import { act, renderHook } from "@testing-library/react";
import { expect, test } from "vitest";
import type { TableSlice } from "../ipc";
import { useSelection } from "./useSelection";

const pod = (uid: string) => ({
  cluster: "a",
  apiVersion: "v1",
  plural: "pods",
  namespace: "n",
  name: "p",
  uid,
});

test("Enter opens the object that has the selected row now", () => {
  const slice = { offset: 0, matching: 1, rows: [{ object: pod("new") }] } as TableSlice;
  const { result } = renderHook(() => useSelection(slice, true, pod("old")));
  act(() => result.current.close());
  act(() => result.current.enter());
  expect(result.current.opened?.uid).toBe("new");
});
