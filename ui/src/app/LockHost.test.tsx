import { QueryClientProvider } from "@tanstack/react-query";
import { act, fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { queryClient } from "../ipc";
import { keepDraft } from "../objects/drafts";
import { LockHost, lockVault } from "./LockHost";

const call = vi.hoisted(() => vi.fn());
vi.mock("../ipc/call", async (original) => ({ ...(await original<object>()), call }));

test("locking asks first only if an edit would be lost", async () => {
  const object = { cluster: "a", apiVersion: "v1", plural: "pods", namespace: "n", name: "p", uid: "u" };
  render(
    <QueryClientProvider client={queryClient}>
      <LockHost />
    </QueryClientProvider>,
  );
  keepDraft({ object, base: "old", text: "old" });
  await act(lockVault);
  expect(call).toHaveBeenCalledTimes(1);

  keepDraft({ object, base: "old", text: "mine" });
  await act(lockVault);
  screen.getByText("n/p (pods)");
  expect(call).toHaveBeenCalledTimes(1);
  fireEvent.click(screen.getByText("Discard and lock"));
  await vi.waitFor(() => expect(call).toHaveBeenCalledTimes(2));
});
