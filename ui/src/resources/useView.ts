import { useMemo, useState } from "react";
import type { ResourceView } from "../app/navigation";
import type { RowOrder, RowQuery } from "../ipc";
import { type Range, rangeAround } from "./Grid";

export type View = {
  kind: string;
  /** Null is all of them. Until one is chosen it is all, or the context's where all are refused. */
  namespace: string | null | undefined;
  text: string;
  labels: string;
  sort: RowOrder | null;
  wide: boolean;
};

/** What was last picked in each place, to come back to while the app runs. */
const picked = new Map<string, Partial<View>>();

/** Events are read newest first; their names say nothing. */
export const usualOrder = (kind: string): RowOrder | null =>
  /^events(\.events\.k8s\.io)?$/.test(kind) ? { column: "LAST SEEN", descending: false } : null;

function startingView(place: string, asked: ResourceView | undefined): View {
  const last = picked.get(place);
  const kind = asked?.kind ?? last?.kind ?? "pods";
  const isLinked = asked?.object !== undefined || asked?.labels !== undefined || asked?.text !== undefined;
  return {
    kind,
    namespace: asked?.namespace ?? (isLinked ? undefined : last?.namespace),
    text: asked?.text ?? "",
    labels: asked?.labels ?? "",
    sort: usualOrder(kind),
    wide: last?.wide ?? false,
  };
}

/** What the user has asked to see, and the part of it to fetch. */
export function useView(place: string, asked: ResourceView | undefined) {
  const [view, setView] = useState(() => startingView(place, asked));
  const [{ offset, limit }, setRange] = useState(rangeAround(0));
  const { text, labels, sort, wide } = view;
  const query = useMemo(
    (): RowQuery => ({ text, labels, sort, wide, offset, limit }),
    [text, labels, sort, wide, offset, limit],
  );
  return {
    view,
    query,
    change(changes: Partial<View>) {
      picked.set(place, { ...picked.get(place), ...changes });
      setView((old) => ({ ...old, ...changes }));
    },
    setRange: (next: Range) =>
      setRange((old) => (old.offset === next.offset && old.limit === next.limit ? old : next)),
  };
}
