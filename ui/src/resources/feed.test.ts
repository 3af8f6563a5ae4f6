import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { RowQuery, TableSlice } from "../ipc";
import { TableFeed } from "./feed";

type Sent = {
  command: string;
  args: { id?: string; query?: RowQuery; after?: number | null };
  resolve: (reply: unknown) => void;
  reject: (error: unknown) => void;
};

const rust = vi.hoisted(() => ({ sent: [] as Sent[] }));

vi.mock("../ipc", async (original) => ({
  ...(await original<object>()),
  call: (command: string, args: Sent["args"]) =>
    new Promise((resolve, reject) => rust.sent.push({ command, args, resolve, reject })),
}));

beforeEach(() => {
  rust.sent = [];
  vi.useFakeTimers();
});
afterEach(() => void vi.useRealTimers());

const QUERY: RowQuery = { text: "", labels: "", sort: null, wide: false, offset: 0, limit: 10 };
const sent = (command: string) => rust.sent.filter((each) => each.command === command);
const last = (command: string) => sent(command).at(-1) as Sent;
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
const failure = (code: string) => ({ code, message: "It failed.", action: "Mend it.", field: null });

function slice(revision: number): TableSlice {
  return { revision, columns: ["NAME"], offset: 0, rows: [], matching: 0, total: 0, sources: [] };
}

/** A feed with its first answer, and a poll in flight. */
async function polling() {
  const feed = new TableFeed({ clusters: ["c"], kind: "pods", namespace: null });
  feed.ask(QUERY);
  last("table_open").resolve("first");
  await pass();
  last("table_rows").resolve(slice(1));
  await pass(1000);
  expect(last("table_rows").args).toEqual({ id: "first", query: QUERY, after: 1 });
  return feed;
}

test("a new query does not wait for the poll in flight, whose answer is dropped", async () => {
  const feed = await polling();
  const old = last("table_rows");
  const query = { ...QUERY, text: "web" };
  feed.ask(query);
  await pass();
  expect(last("table_rows").args).toEqual({ id: "first", query, after: null });

  last("table_rows").resolve(slice(2));
  old.resolve(slice(3));
  await pass(1000);
  expect(feed.reading).toMatchObject({ query, slice: { revision: 2 } });
  expect(sent("table_rows").map(({ args }) => args.after)).toEqual([null, 1, null, 2]);
});

test("a table that closed by itself is opened again, with no error shown", async () => {
  const feed = await polling();
  last("table_rows").reject(failure("not-found"));
  await pass();
  last("table_open").resolve("second");
  await pass();
  expect(last("table_rows").args).toMatchObject({ id: "second", after: null });
  expect(feed.reading.error).toBeNull();
});

test("a refused selector is told, and the rows go on with the last good one", async () => {
  const feed = await polling();
  feed.ask({ ...QUERY, text: "web", labels: "app in (" });
  await pass();
  last("table_rows").reject(failure("invalid"));
  await pass();
  expect(last("table_rows").args.query).toMatchObject({ text: "web", labels: "" });
  last("table_rows").resolve(slice(2));
  await pass();
  expect(feed.reading).toMatchObject({ selectorError: { code: "invalid" }, slice: { revision: 2 } });
});

test("after a failure no row is left to look live, and tries grow rarer", async () => {
  const feed = await polling();
  for (const wait of [500, 1000, 2000, 4000, 8000, 8000]) {
    const tries = sent("table_rows").length;
    last("table_rows").reject(failure("internal"));
    await pass(wait - 1);
    expect(feed.reading).toMatchObject({ slice: null, error: { code: "internal" } });
    expect(sent("table_rows")).toHaveLength(tries);
    await pass(1);
    expect(sent("table_rows")).toHaveLength(tries + 1);
  }
});

test("a table that is left while it opens is closed, and never read", async () => {
  const feed = new TableFeed({ clusters: ["c"], kind: "pods", namespace: null });
  feed.ask(QUERY);
  feed.close();
  last("table_open").resolve("first");
  await pass(1000);
  expect(rust.sent.map(({ command }) => command)).toEqual(["table_open", "table_close"]);
});
