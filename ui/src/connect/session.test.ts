import { beforeEach, expect, test, vi } from "vitest";
import type { AppEvent, Candidate } from "../ipc";
import { ImportSession, type Row, type SessionOptions, TESTS_AT_ONCE } from "./session";

type Sent = {
  command: string;
  args: Record<string, unknown>;
  resolve: (reply: unknown) => void;
  reject: (error: unknown) => void;
};

const rust = vi.hoisted(() => ({ sent: [] as Sent[], emit: (_event: AppEvent) => {} }));

vi.mock("../ipc", async (original) => ({
  ...(await original<object>()),
  call: (command: string, args: Sent["args"]) =>
    new Promise((resolve, reject) => rust.sent.push({ command, args, resolve, reject })),
  onAppEvent: (listener: typeof rust.emit) => {
    rust.emit = listener;
    return () => {};
  },
}));

beforeEach(() => {
  rust.sent = [];
});

const sent = (command: string) => rust.sent.filter((each) => each.command === command);
const settled = () => new Promise((resolve) => setTimeout(resolve));
const failure = (code: string) => ({ code, message: "It failed.", action: "Mend it.", field: null });
const PLUGIN = { command: "aws", args: ["eks", "get-token"], env: [] };

function open(parts: Partial<Candidate>[], options: SessionOptions = { pretick: true }) {
  const contexts = parts.map(
    (part, key): Candidate => ({
      key,
      context: `context-${key}`,
      origin: "The pasted text",
      current: false,
      endpoint: null,
      problem: null,
      warnings: [],
      exec: null,
      files: [],
      suggested: {
        name: `name-${key}`,
        alias: null,
        description: null,
        icon: null,
        labels: {},
        dashboardUrl: null,
      },
      existing: null,
      ...part,
    }),
  );
  const session = new ImportSession({ id: "import", contexts, problems: [] }, options);
  return { session, row: (index: number) => session.rows[index] as Row };
}

test("nothing is contacted until it is ticked", () => {
  const { session, row } = open([{}, {}], {});
  expect(rust.sent).toEqual([]);
  session.tick([row(1)], true);
  expect(sent("import_test").map(({ args }) => args.key)).toEqual([1]);
});

test("a plugin or a file waits for consent, which covers only what was shown", () => {
  const { session, row } = open([{ exec: PLUGIN }, { files: ["/etc/token"] }]);
  session.retest(row(0));
  session.skipTests(true);
  expect(session.ready()).toEqual([]);
  session.skipTests(false);
  expect(rust.sent).toEqual([]);

  session.agree(session.rows);
  expect(sent("import_test").map(({ args }) => args.consent)).toEqual([
    { exec: true, files: false },
    { exec: false, files: true },
  ]);
});

test("thousands of contexts are tested a few at a time, and can be saved without waiting", async () => {
  const { session } = open(Array.from({ length: 2000 }, () => ({})));
  expect(rust.sent).toEqual([]);
  session.tick(session.rows, true);
  expect(sent("import_test")).toHaveLength(TESTS_AT_ONCE);

  sent("import_test")[0]?.resolve({});
  await settled();
  expect(sent("import_test")).toHaveLength(TESTS_AT_ONCE + 1);
  expect(session.canSave()).toBe(false);

  session.skipTests(true);
  expect(sent("import_test_cancel")).toHaveLength(TESTS_AT_ONCE);
  expect(session.canSave()).toBe(true);
  session.save(session.ready().map((row) => ({ row, target: session.targetOf(row) })));
  expect(sent("import_save")[0]?.args.test).toBe(false);
  expect(sent("import_save")[0]?.args.choices).toHaveLength(2000);
});

test("a context that failed is left out, and a cancelled test is no failure", async () => {
  const { session, row } = open([{}, {}, {}]);
  const [passing, failing, cancelled] = sent("import_test");
  passing?.resolve({});
  failing?.reject(failure("unauthorized"));
  cancelled?.reject(failure("cancelled"));
  await settled();
  expect(session.rows.map(({ test }) => test.state)).toEqual(["passed", "failed", "untested"]);
  expect(session.ready()).toEqual([row(0)]);
});

test("a known context is an update if it changed, and cannot be ticked if it did not", () => {
  const existing = (changed: boolean) => ({ existing: { id: "known", name: "prod", changed } });
  const { session, row } = open([existing(true), existing(false)]);
  expect(session.rows.map(({ ticked }) => ticked)).toEqual([true, false]);
  expect(session.targetOf(row(0))).toEqual({ kind: "replace", id: "known" });
});

test("a replacement takes one context, and none is chosen for the user among several", () => {
  const { session, row } = open([{}, {}], { replace: "old", pretick: true });
  expect(session.rows.some(({ ticked }) => ticked)).toBe(false);
  session.tick([row(0)], true);
  session.tick([row(1)], true);
  session.tick([], true);
  expect(session.rows.map(({ ticked }) => ticked)).toEqual([false, true]);
  expect(session.targetOf(row(1))).toEqual({ kind: "replace", id: "old" });
});

test("a plugin's output goes to its own context", () => {
  const { session } = open([{}, {}]);
  rust.emit({ kind: "plugin-output", subject: "import/1", line: "Open your browser" });
  rust.emit({ kind: "plugin-output", subject: "other/0", line: "Not ours" });
  expect(session.rows.map(({ output }) => output)).toEqual([[], ["Open your browser"]]);
});

test("closing ends the running tests and starts no other", async () => {
  const { session } = open(Array.from({ length: TESTS_AT_ONCE + 3 }, () => ({})));
  session.close();
  for (const running of sent("import_test")) running.reject(failure("cancelled"));
  await settled();
  expect(sent("import_test")).toHaveLength(TESTS_AT_ONCE);
  expect(sent("import_test_cancel")).toHaveLength(TESTS_AT_ONCE);
  expect(sent("import_close")).toHaveLength(1);
});
