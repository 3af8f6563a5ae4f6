import { withLine } from "../components/Code";
import {
  type AppError,
  asAppError,
  type Candidate,
  type ClusterId,
  type Consent,
  call,
  type Greeting,
  type Import,
  type ImportOutcome,
  type ImportTarget,
  onAppEvent,
} from "../ipc";
import { Signal } from "../lib/signal";

export const TESTS_AT_ONCE = 6;
/** More contexts than this are left for the user to tick. */
const MOST_PRETICKED = 20;

export type Test =
  | { state: "untested" | "queued" | "running" }
  | { state: "passed"; greeting: Greeting }
  | { state: "failed"; error: AppError };

export type Row = {
  readonly candidate: Candidate;
  ticked: boolean;
  /** The user has agreed to its plugin and its files. */
  agreed: boolean;
  saved: boolean;
  test: Test;
  output: string[];
};

export type SessionOptions = {
  /** One context is chosen, to take the place of this cluster's. */
  replace?: ClusterId;
  /** The user handed these contexts over, so they are ticked, and thereby contacted, without a click. */
  pretick?: boolean;
};

export const keyOfRow = (row: Row): number => row.candidate.key;

export const needsConsent = ({ candidate, agreed }: Row): boolean =>
  !agreed && (candidate.exec !== null || candidate.files.length > 0);

const isPending = ({ test }: Row) => test.state === "queued" || test.state === "running";

/** An import while it is on screen: what is ticked and agreed to, and each context's live test. */
export class ImportSession {
  readonly changed = new Signal();
  readonly rows: Row[];
  readonly problems: AppError[];
  readonly replace: ClusterId | undefined;
  skipsTests = false;
  readonly id: string;
  private readonly stopListening: () => void;

  constructor(imported: Import, { replace, pretick }: SessionOptions = {}) {
    this.id = imported.id;
    this.problems = imported.problems;
    this.replace = replace;
    this.rows = imported.contexts.map((candidate) => ({
      candidate,
      ticked: false,
      agreed: false,
      saved: false,
      test: { state: "untested" },
      output: [],
    }));
    this.stopListening = onAppEvent((event) => {
      if (event.kind === "plugin-output") this.hear(event.subject, event.line);
    });
    const usable = this.rows.filter((row) => this.canTick(row));
    if (pretick && usable.length <= (replace ? 1 : MOST_PRETICKED)) this.tick(usable, true);
  }

  canTick({ candidate: { problem, existing }, saved }: Row): boolean {
    return !saved && !problem && (this.replace !== undefined || existing?.changed !== false);
  }

  tick(rows: Row[], ticked: boolean): void {
    if (ticked && this.replace && rows.length > 0) {
      for (const other of this.rows) if (!rows.includes(other)) this.untick(other);
    }
    for (const row of rows.filter((each) => this.canTick(each))) {
      if (ticked) {
        row.ticked = true;
        this.queueIfDue(row);
      } else {
        this.untick(row);
      }
    }
    this.advance();
  }

  agree(rows: Row[]): void {
    for (const row of rows) {
      row.agreed = true;
      this.queueIfDue(row);
    }
    this.advance();
  }

  retest(row: Row): void {
    if (!isPending(row) && !needsConsent(row)) row.test = { state: "queued" };
    this.advance();
  }

  cancel(row: Row): void {
    this.stop(row);
    this.advance();
  }

  skipTests(skip: boolean): void {
    this.skipsTests = skip;
    for (const row of this.rows) {
      if (skip) this.stop(row);
      else this.queueIfDue(row);
    }
    this.advance();
  }

  /** What a save would take. */
  ready(): Row[] {
    return this.rows.filter(
      (row) => row.ticked && !needsConsent(row) && (this.skipsTests || row.test.state === "passed"),
    );
  }

  pending(): Row[] {
    return this.rows.filter((row) => row.ticked && isPending(row));
  }

  canSave(): boolean {
    return this.ready().length > 0 && (this.skipsTests || this.pending().length === 0);
  }

  /** An update where the context was imported before, else a new cluster. */
  targetOf({ candidate }: Row): ImportTarget {
    const id = this.replace ?? candidate.existing?.id;
    return id ? { kind: "replace", id } : { kind: "new", details: candidate.suggested };
  }

  async save(items: Array<{ row: Row; target: ImportTarget }>): Promise<ImportOutcome[]> {
    const choices = items.map(({ row, target }) => ({ key: keyOfRow(row), consent: consentOf(row), target }));
    const outcomes = await call("import_save", { id: this.id, choices, test: !this.skipsTests });
    const saved = new Set(outcomes.filter(({ cluster }) => cluster).map(({ key }) => key));
    for (const row of this.rows.filter((each) => saved.has(keyOfRow(each)))) {
      row.saved = true;
      row.ticked = false;
    }
    this.changed.emit();
    return outcomes;
  }

  /** Ends the tests and their plugins, and has Rust drop the secrets. */
  close(): void {
    this.stopListening();
    for (const row of this.rows) this.stop(row);
    discard(this.id);
  }

  private untick(row: Row) {
    row.ticked = false;
    this.stop(row);
  }

  private stop(row: Row) {
    if (row.test.state === "queued") row.test = { state: "untested" };
    if (row.test.state !== "running") return;
    // The test's own reply says how it ended.
    call("import_test_cancel", { id: this.id, key: keyOfRow(row) }).catch(() => {});
  }

  private queueIfDue(row: Row) {
    const due = row.ticked && row.test.state === "untested" && !needsConsent(row) && !this.skipsTests;
    if (due) row.test = { state: "queued" };
  }

  private advance() {
    const inState = (state: Test["state"]) => this.rows.filter((row) => row.test.state === state);
    for (const row of inState("queued").slice(0, TESTS_AT_ONCE - inState("running").length)) this.run(row);
    this.changed.emit();
  }

  private async run(row: Row) {
    row.test = { state: "running" };
    row.output = [];
    try {
      const greeting = await call("import_test", {
        id: this.id,
        key: keyOfRow(row),
        consent: consentOf(row),
      });
      row.test = { state: "passed", greeting };
    } catch (cause) {
      const error = asAppError(cause);
      row.test = error.code === "cancelled" ? { state: "untested" } : { state: "failed", error };
    }
    this.advance();
  }

  private hear(subject: string, line: string) {
    const row = this.rows.find((each) => subject === `${this.id}/${keyOfRow(each)}`);
    if (!row) return;
    row.output = withLine(row.output, line);
    this.changed.emit();
  }
}

/** Agreement covers only what was shown. */
function consentOf({ candidate, agreed }: Row): Consent {
  return { exec: agreed && candidate.exec !== null, files: agreed && candidate.files.length > 0 };
}

export function discard(id: string): void {
  // It can only fail for an import that is already gone.
  call("import_close", { id }).catch(() => {});
}
