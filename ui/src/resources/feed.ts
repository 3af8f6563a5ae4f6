import {
  type AppError,
  asAppError,
  call,
  type ObjectRef,
  type RowQuery,
  type TableId,
  type TableSlice,
  type TableSpec,
} from "../ipc";
import { Signal } from "../lib/signal";

/** Changes are gathered for this long, so that a busy cluster costs a few redraws a second. */
const PAUSE_MS = 250;
const RETRY_MS = { first: 250, most: 8000 };

export type Reading = {
  slice: TableSlice | null;
  /** The query that the slice or the error answers. */
  query: RowQuery | null;
  /** Why there is no slice. */
  error: AppError | null;
  /** The selector was refused, and the slice follows the last one that was not. */
  selectorError: AppError | null;
};

const NOTHING: Reading = { slice: null, query: null, error: null, selectorError: null };

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** What rows are ordered by, unless they are sorted. */
const placeOf = ({ namespace, name }: ObjectRef) => `${namespace ?? ""}/${name}`;

export const isLoading = ({ sources }: TableSlice): boolean =>
  sources.some(({ freshness }) => freshness.state === "loading");

/** Keeps the visible part of one table in Rust up to date. */
export class TableFeed {
  readonly changed = new Signal();
  reading = NOTHING;
  private table: Promise<TableId> | null = null;
  /** Counts the queries. What was asked in an earlier turn is dropped when it arrives. */
  private turn = 0;
  private acceptedLabels = "";

  constructor(private readonly spec: TableSpec) {}

  /** Sends the query at once, and follows it until the next. */
  ask(query: RowQuery): void {
    this.turn += 1;
    void this.follow(query, this.turn);
  }

  close(): void {
    this.turn += 1;
    // Rust closes a table that nobody reads, so a failure here loses nothing.
    this.table?.then((id) => call("table_close", { id })).catch(() => {});
    this.table = null;
  }

  /** Finds an object's row by halving. For one cluster's rows in their usual order; null if it is not there. */
  async locate(sought: ObjectRef): Promise<number | null> {
    const { table, reading, turn } = this;
    if (!table || !reading.query || reading.query.sort) return null;
    const id = await table;
    let [low, high] = [0, reading.slice?.matching ?? 0];
    while (low < high && turn === this.turn) {
      const offset = Math.floor((low + high) / 2);
      const query = { ...reading.query, offset, limit: 1 };
      const [row] = (await call("table_rows", { id, query, after: null })).rows;
      if (!row) return null;
      if (placeOf(row.object) === placeOf(sought)) return offset;
      if (placeOf(row.object) < placeOf(sought)) low = offset + 1;
      else high = offset;
    }
    return null;
  }

  private async follow(query: RowQuery, turn: number): Promise<void> {
    let after: number | null = null;
    let selectorError: AppError | null = null;
    let failures = 0;
    while (turn === this.turn) {
      this.table ??= call("table_open", { spec: this.spec });
      const table = this.table;
      const labels: string = selectorError ? this.acceptedLabels : query.labels;
      let id: TableId | null = null;
      try {
        id = await table;
        if (turn !== this.turn) return;
        const slice: TableSlice = await call("table_rows", { id, query: { ...query, labels }, after });
        if (turn !== this.turn) return;
        this.acceptedLabels = labels;
        this.show({ slice, query, error: null, selectorError });
        // Rust paces a load, as only it knows when the last rows come.
        if (slice.revision !== after && !isLoading(slice)) await pause(PAUSE_MS);
        after = slice.revision;
        failures = 0;
      } catch (cause) {
        if (turn !== this.turn) return;
        const error = asAppError(cause);
        after = null;
        if (id !== null && error.code === "invalid" && labels !== this.acceptedLabels) {
          selectorError = error;
          continue;
        }
        // It closes by itself while the computer sleeps or the window is hidden.
        const hasClosed = id !== null && error.code === "not-found";
        if (id === null || hasClosed) this.table = null;
        failures += 1;
        // An earlier query that reaches Rust late cancels the poll of this one.
        if ((hasClosed || error.code === "cancelled") && failures === 1) continue;
        this.show({ ...NOTHING, query, error });
        await pause(Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** failures));
      }
    }
  }

  private show(reading: Reading): void {
    this.reading = reading;
    this.changed.emit();
  }
}
