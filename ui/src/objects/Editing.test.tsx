import { QueryClientProvider } from "@tanstack/react-query";
import { act, cleanup, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { type ObjectRef, queryClient } from "../ipc";
import { keepDraft, useDraft } from "./drafts";
import { Editing } from "./Editing";

const send = vi.hoisted(() => vi.fn());
vi.mock("../ipc", async (original) => ({ ...(await original<object>()), confirmOnce: () => send }));
vi.mock("./YamlText", () => ({ YamlText: ({ text }: { text: string }) => <pre>{text}</pre> }));
afterEach(cleanup);

const object: ObjectRef = {
  cluster: "a",
  apiVersion: "v1",
  plural: "pods",
  namespace: "n",
  name: "p",
  uid: "u",
};
const ready = (text: string) => ({
  outcome: "ready",
  diff: [{ mark: "added", text: "changed" }],
  text,
  merged: false,
  warnings: [],
});
const press = async (name: string) => fireEvent.click(await screen.findByRole("button", { name }));

function Edited() {
  const draft = useDraft(object);
  return draft ? <Editing draft={draft} onEnd={() => {}} /> : <p>No draft</p>;
}

function begin() {
  keepDraft({ object, base: "old", text: "mine" });
  render(
    <QueryClientProvider client={queryClient}>
      <Edited />
    </QueryClientProvider>,
  );
}

test("a review of a text that was typed over meanwhile cannot be saved", async () => {
  let answer = (_: unknown) => {};
  send.mockReturnValueOnce(new Promise((resolve) => (answer = resolve)));
  begin();
  await press("Review");
  await vi.waitFor(() => expect(send).toHaveBeenCalled());
  act(() => keepDraft({ object, base: "old", text: "mine, and more" }));
  await act(async () => answer(ready("mine")));
  expect(screen.queryByRole("button", { name: "Save" })).toBeNull();
  screen.getByText("mine, and more");
});

test("locking the vault drops the drafts", () => {
  begin();
  act(() => void queryClient.setQueryData(["vault_status", {}], { unlocked: true }));
  screen.getByText("mine");
  act(() => void queryClient.setQueryData(["vault_status", {}], { unlocked: false }));
  screen.getByText("No draft");
});
