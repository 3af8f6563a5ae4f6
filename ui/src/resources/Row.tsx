// biome-ignore-all lint/a11y/useSemanticElements: the rows of a table element cannot be placed freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active row
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid takes the keys

import { History } from "lucide-react";
import { memo } from "react";
import { State } from "../components/Badges";
import type { ObjectRef, TableRow } from "../ipc";
import { lookOf, stateColumn } from "./looks";

export const ROW_HEIGHT = 28;

const ABSENT = new Set(["<none>", "<unknown>", "<unset>"]);

type Props = {
  id: string | undefined;
  row: TableRow;
  index: number;
  columns: string[];
  omitted: number[];
  selected: boolean;
  onOpen: (object: ObjectRef) => void;
};

const same = <T,>(a: T[], b: T[]) => a.length === b.length && a.every((each, at) => each === b[at]);

/** Each answer brings new objects, of which few say anything new. */
const isUnchanged = (a: Props, b: Props) =>
  a.index === b.index &&
  a.selected === b.selected &&
  a.row.stale === b.row.stale &&
  a.row.object.uid === b.row.object.uid &&
  same(a.row.cells, b.row.cells) &&
  same(a.columns, b.columns) &&
  same(a.omitted, b.omitted);

export const Row = memo(function Row({ id, row, index, columns, omitted, selected, onOpen }: Props) {
  const look = lookOf(columns, row.cells);
  const state = stateColumn(columns);
  const name = columns.indexOf("NAME");
  return (
    <div
      id={id}
      role="row"
      aria-rowindex={index + 2}
      aria-selected={selected}
      className={row.stale ? "grid-row stale" : "grid-row"}
      style={{ top: index * ROW_HEIGHT }}
      onClick={() => onOpen(row.object)}
    >
      {[...row.cells.entries()].map(([column, text]) => (
        <div
          key={column}
          role="gridcell"
          title={text}
          hidden={omitted.includes(column)}
          className={column === name ? "strong" : ABSENT.has(text) ? "faint" : undefined}
        >
          {row.stale && column === Math.max(0, name) && <History role="img" aria-label="Stale" />}
          {look && column === state ? <State look={look} /> : text}
        </div>
      ))}
    </div>
  );
}, isUnchanged);
