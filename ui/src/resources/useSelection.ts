import { useCallback, useEffect, useRef, useState } from "react";
import type { ObjectRef, TableSlice } from "../ipc";

/** While an arrow key is held, the details wait for the row on which it stops. */
const SETTLE_MS = 120;

/** Without the uid: a pod that is replaced under its name stays selected. */
export const keyOf = ({ cluster, namespace, name }: ObjectRef): string =>
  `${cluster}/${namespace ?? ""}/${name}`;

export type Selection = ReturnType<typeof useSelection>;

/**
 * The selected object, wherever its row moves, and the one whose details are open.
 * `isCurrent` says that the slice has the filter and the order that were last asked for.
 */
export function useSelection(slice: TableSlice | null, isCurrent: boolean, initial: ObjectRef | null) {
  const [selected, setSelected] = useState(initial);
  const [opened, setOpened] = useState(initial);
  // A key can lead to a row that has not been fetched yet.
  const [wanted, setWanted] = useState<{ index: number; open: boolean } | null>(null);
  const lastSeen = useRef(-1);

  if (wanted && slice) {
    const row = slice.rows[Math.min(wanted.index, slice.matching - 1) - slice.offset];
    if (isCurrent && (row || slice.matching === 0)) {
      setWanted(null);
      if (row) setSelected(row.object);
      if (row && wanted.open) setOpened(row.object);
    }
  }
  const key = selected && keyOf(selected);
  const at = slice?.rows.findIndex(({ object }) => keyOf(object) === key) ?? -1;
  const index = slice && isCurrent && at >= 0 ? slice.offset + at : null;
  useEffect(() => {
    if (index !== null) lastSeen.current = index;
  });

  useEffect(() => {
    if (!selected) return;
    const timer = setTimeout(() => setOpened((open) => open && selected), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [selected]);

  const open = useCallback((object: ObjectRef) => {
    setWanted(null);
    setSelected(object);
    setOpened(object);
  }, []);

  return {
    key,
    opened,
    /** Where the arrow keys go on from. */
    position: () => wanted?.index ?? index ?? lastSeen.current,
    open,
    close: useCallback(() => setOpened(null), []),
    moveTo: (to: number) => setWanted({ index: to, open: false }),
    /** Opens the selected row. Where there is none, the first. */
    enter() {
      // The row's object may have been replaced since it was selected.
      const present = slice?.rows[at]?.object ?? selected;
      if (!wanted && present && (index !== null || lastSeen.current >= 0)) open(present);
      else setWanted({ index: wanted?.index ?? 0, open: true });
    },
    /** For when the rows are put in another order. */
    forgetPosition() {
      lastSeen.current = -1;
      setWanted(null);
    },
    clear() {
      lastSeen.current = -1;
      setWanted(null);
      setSelected(null);
      setOpened(null);
    },
  };
}
