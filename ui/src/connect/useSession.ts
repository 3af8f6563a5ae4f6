import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { type AppError, asAppError, call, type Import } from "../ipc";
import { discard, ImportSession, type SessionOptions } from "./session";

/** Holds one import at a time, and closes it when it is replaced or the screen goes. */
export function useSession() {
  const [session, setSession] = useState<ImportSession | null>(null);
  const mounted = useRef(true);
  useEffect(() => () => session?.close(), [session]);
  useEffect(
    () => () => {
      mounted.current = false;
    },
    [],
  );
  const open = useCallback((imported: Import, options?: SessionOptions) => {
    if (mounted.current) setSession(new ImportSession(imported, options));
    else discard(imported.id);
  }, []);
  return { session, open, close: () => setSession(null) };
}

/** The contexts in this computer's own kubeconfigs. None is contacted until it is ticked. */
export function useFound() {
  const { session, open } = useSession();
  const [error, setError] = useState<AppError | null>(null);
  useEffect(() => {
    call("import_found", {}).then(
      (imported) => open(imported),
      (cause) => setError(asAppError(cause)),
    );
  }, [open]);
  return { session, error };
}

export function useSessionUpdates(session: ImportSession): void {
  useSyncExternalStore(session.changed.subscribe, session.changed.version);
}
