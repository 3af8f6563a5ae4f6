import { useEffect, useEffectEvent, useRef, useState } from "react";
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
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;

const GONE: AppError = {
  code: "not-found",
  message: "The cluster no longer has this log.",
  action: "It went with its object.",
  field: null,
};

export type LogState = {
  id?: LogId;
  /** The lines on screen, and the query that they answer. */
  page?: LogSlice & { query: LogQuery };
  /** The newest counts and problems. */
  latest?: LogSlice;
  /** The page is from a log that has closed since. */
  isOld?: boolean;
  error?: AppError;
};

/** Once old lines are dropped, a position means other lines. Those that someone is reading stay. */
export function withSlice(state: LogState, slice: LogSlice, query: LogQuery): LogState {
  const { page } = state;
  const stays =
    !state.isOld && page?.query === query && query.offset !== null && page.dropped !== slice.dropped;
  return { id: state.id, latest: slice, page: stays ? page : { ...slice, query } };
}

/** Whether the opening is tried again without being asked. */
export const isPassing = ({ code }: AppError): boolean => code === "unavailable" || code === "timed-out";

/**
 * Keeps a log open, and its part that `query` names up to date. Both must keep their identity.
 * Once its object is gone it is not opened again, as the name may be another's by then.
 */
export function useLog(
  request: LogRequest,
  query: LogQuery,
  isGone: boolean,
): LogState & { reopen: () => void } {
  const [state, setState] = useState<LogState>({});
  const [attempt, setAttempt] = useState(0);
  const lastRequest = useRef(request);
  const isGoneNow = useEffectEvent(() => isGone);
  const { id } = state;

  useEffect(() => {
    let isWanted = true;
    let opening: Promise<LogId> | undefined;
    let next: ReturnType<typeof setTimeout> | undefined;
    const isSame = lastRequest.current === request;
    lastRequest.current = request;
    setState(({ page, latest }) => (isSame && page ? { page, latest, isOld: true } : {}));

    function open(pause: number) {
      if (isGoneNow()) return setState((state) => ({ ...state, error: GONE }));
      opening = call("log_open", { request });
      opening.then(
        (id) => isWanted && setState((state) => ({ ...state, id, error: undefined })),
        (cause) => {
          if (!isWanted) return;
          const error = asAppError(cause);
          setState((state) => ({ ...state, error }));
          if (isPassing(error)) next = setTimeout(() => open(Math.min(2 * pause, LONGEST_PAUSE_MS)), pause);
        },
      );
    }
    open(FIRST_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(next);
      opening?.then((id) => call("log_close", { id })).catch(() => undefined);
    };
  }, [request, attempt]);

  useEffect(() => {
    if (id === undefined) return;
    let isWanted = true;
    let after: number | null = null;
    let next: ReturnType<typeof setTimeout> | undefined;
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
      if (error.code !== "not-found") return setState((state) => ({ ...state, error }));
      // It has closed by itself, as after a sleep. The pause keeps one that closes at once from spinning.
      next = setTimeout(() => setAttempt((count) => count + 1), after === null ? FIRST_PAUSE_MS : 0);
    });
    return () => {
      isWanted = false;
      clearTimeout(next);
    };
  }, [id, query]);

  return { ...state, reopen: () => setAttempt((count) => count + 1) };
}
