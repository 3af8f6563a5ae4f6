import { useEffect, useState } from "react";
import {
  type AppError,
  asAppError,
  call,
  type LogId,
  type LogQuery,
  type LogRequest,
  type LogSlice,
} from "../ipc";

/** A busy log is drawn no more often than this. */
const PACE_MS = 120;

export type LogState = {
  id?: LogId;
  /** The lines on screen, and the query that they answer. */
  page?: LogSlice & { query: LogQuery };
  /** The newest counts and problems. */
  latest?: LogSlice;
  error?: AppError;
};

/** Once old lines are dropped, a position means other lines. Those that someone is reading stay. */
export function withSlice(state: LogState, slice: LogSlice, query: LogQuery): LogState {
  const { page } = state;
  const stays = page?.query === query && query.offset !== null && page.dropped !== slice.dropped;
  return { id: state.id, latest: slice, page: stays ? page : { ...slice, query } };
}

/** Keeps a log open, and its part that `query` names up to date. Both arguments must keep their identity. */
export function useLog(request: LogRequest, query: LogQuery): LogState & { reopen: () => void } {
  const [state, setState] = useState<LogState>({});
  const [attempt, setAttempt] = useState(0);
  const { id } = state;

  useEffect(() => {
    let isWanted = true;
    setState({});
    const opening = call("log_open", { request });
    opening.then(
      (id) => isWanted && setState({ id }),
      (cause) => isWanted && setState({ error: asAppError(cause) }),
    );
    return () => {
      isWanted = false;
      opening.then((id) => call("log_close", { id })).catch(() => undefined);
    };
  }, [request, attempt]);

  useEffect(() => {
    if (id === undefined) return;
    let isWanted = true;
    let after: number | null = null;
    async function read(id: LogId) {
      // Also after its end, since a log that nobody reads is closed.
      while (isWanted) {
        const slice = await call("log_lines", { id, query, after });
        if (!isWanted) return;
        if (slice.revision !== after)
          setState((state) => (state.id === id ? withSlice(state, slice, query) : state));
        after = slice.revision;
        await new Promise((resume) => setTimeout(resume, slice.ended ? 10_000 : PACE_MS));
      }
    }
    read(id).catch((cause) => {
      if (!isWanted) return;
      const error = asAppError(cause);
      // It has closed by itself, as after a sleep.
      if (error.code === "not-found" && after !== null) setAttempt((count) => count + 1);
      else setState((state) => ({ ...state, error }));
    });
    return () => {
      isWanted = false;
    };
  }, [id, query]);

  return { ...state, reopen: () => setAttempt((count) => count + 1) };
}
