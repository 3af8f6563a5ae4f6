import { useLayoutEffect, useMemo, useSyncExternalStore } from "react";
import type { RowQuery, TableSpec } from "../ipc";
import { isLoading, type Reading, TableFeed } from "./feed";

export type LiveTable = Reading & {
  /** Rows are still arriving, or those shown answer an earlier query. */
  busy: boolean;
  feed: TableFeed;
};

/** Both arguments must keep their identity for as long as they say the same. */
export function useTable(spec: TableSpec, query: RowQuery): LiveTable {
  const feed = useMemo(() => new TableFeed(spec), [spec]);
  const wanted = spec.clusters.length > 0;
  useLayoutEffect(() => () => feed.close(), [feed]);
  useLayoutEffect(() => {
    if (wanted) feed.ask(query);
  }, [feed, query, wanted]);
  const reading = useSyncExternalStore(feed.changed.subscribe, () => feed.reading);
  const busy = wanted && (reading.query !== query || (reading.slice !== null && isLoading(reading.slice)));
  return { ...reading, busy, feed };
}
