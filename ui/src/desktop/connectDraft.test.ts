import { act, renderHook, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { type Draft, draftOf, targetOfDraft } from "../connect/drafts";
import { ImportSession, keyOfRow, type Row } from "../connect/session";
import type { Candidate, ConnectDraft, Import } from "../ipc";
import { resumeConnectDraft, useConnectDraft } from "./connectDraft";

const rust = vi.hoisted(() => ({ saved: {} as ConnectDraft, resumed: {} as Import }));

vi.mock("../ipc", async (original) => ({
  ...(await original<object>()),
  call: async (command: string, args: ConnectDraft) => {
    if (command === "connect_draft_resume") return rust.resumed;
    if (command === "import_test") return new Promise(() => {});
    if (command === "connect_draft_save") rust.saved = args;
    return true;
  },
  onAppEvent: () => () => {},
}));

const connected = (context: string, key: number): Candidate => ({
  key,
  context,
  origin: "config",
  current: false,
  endpoint: null,
  problem: null,
  warnings: [],
  exec: null,
  files: [],
  suggested: { name: context, alias: null, description: null, icon: null, labels: {}, dashboardUrl: null },
  existing: { id: `id-of-${context}`, name: context, changed: true },
});
const imported = (id: string) => ({ id, contexts: ["shop", "blog"].map(connected), problems: [] });

test("a resumed draft updates only the clusters that it was going to", async () => {
  const first = new ImportSession(imported("first"), { pretick: false });
  first.tick(first.rows, true);
  const before = renderHook(() => useConnectDraft(first));
  const shop = first.rows[0] as Row;
  const beside = { ...draftOf(shop.candidate), name: "shop-2", separate: true };
  act(() => before.result.current.setDrafts(new Map([[keyOfRow(shop), beside]])));
  await waitFor(() => expect(rust.saved.contexts.shop?.name).toBe("shop-2"));

  rust.resumed = imported("second");
  const second = new ImportSession(await resumeConnectDraft(rust.saved), {
    pretick: false,
  });
  const { drafts } = renderHook(() => useConnectDraft(second)).result.current;
  expect(
    second.rows.map((row) => targetOfDraft(row.candidate, drafts.get(keyOfRow(row)) as Draft, {})),
  ).toMatchObject([
    { kind: "new", details: { name: "shop-2" } },
    { kind: "replace", id: "id-of-blog" },
  ]);
});
