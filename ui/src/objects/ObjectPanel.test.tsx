import { QueryClientProvider } from "@tanstack/react-query";
import { act, cleanup, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { queryClient } from "../ipc";
import { keepDraft } from "./drafts";
import { ObjectPanel } from "./ObjectPanel";
import { readAgain } from "./useLive";

const call = vi.hoisted(() => vi.fn());
vi.mock("../ipc/call", async (original) => ({ ...(await original<object>()), call }));
vi.mock("./Details", () => ({ Details: () => null }));
vi.mock("./YamlText", () => ({ YamlText: ({ text }: { text: string }) => <pre>{text}</pre> }));
vi.mock("../pods/LogView", () => ({
  PAGE_LINES: 1,
  LogView: ({ page }: { page: { lines: string[] } }) => <pre>{page.lines}</pre>,
}));
afterEach(cleanup);

const object = { cluster: "a", apiVersion: "v1", plural: "pods", namespace: "n", name: "p", uid: "old" };

/** Gives what replaces the pod. */
async function show(tab: RegExp) {
  let uid = "old";
  call.mockImplementation(async (command, args) => {
    const replies: Record<string, unknown> = {
      object_details: { kind: "Pod", object: { ...object, uid }, containers: [] },
      object_controls: [{ verb: "logs", refusal: null }],
      object_yaml: { text: `${uid} text` },
      log_open: uid,
      log_lines: { lines: [`${args.id} line`], matching: 1, kept: 1, ended: true, problems: [] },
    };
    return replies[command] ?? null;
  });
  render(
    <QueryClientProvider client={queryClient}>
      <ObjectPanel object={object} onClose={() => {}} />
    </QueryClientProvider>,
  );
  fireEvent.mouseDown(await screen.findByRole("tab", { name: tab }));
  return () => {
    uid = "new";
    act(readAgain);
    return screen.findByText("Show the new one");
  };
}

test("a replaced pod's lines stay until the new one is asked for", async () => {
  const replace = await show(/Logs/);
  await screen.findByText("Read again");
  const showNew = await replace();
  screen.getByText("old line");
  expect(screen.queryByText("Read again")).toBeNull();
  fireEvent.click(showNew);
  await screen.findByText("new line");
});

test("an edit of a replaced object says so, and makes way for the new one", async () => {
  keepDraft({ object, base: "old text", text: "mine" });
  const replace = await show(/YAML/);
  screen.getByText("Review");
  fireEvent.click(await replace());
  screen.getByText("This edit is of an earlier p");
  screen.getByText("mine");
  expect(screen.queryByText("Review")).toBeNull();
  fireEvent.click(screen.getByText("Discard"));
  await screen.findByText("new text");
});
