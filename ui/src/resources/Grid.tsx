// biome-ignore-all lint/a11y/useSemanticElements: the rows of a table element cannot be placed freely
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active row

import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type RefObject, useId, useLayoutEffect, useState } from "react";
import type { RowOrder } from "../ipc";
import { isLoading } from "./feed";
import { ROW_HEIGHT, Row } from "./Row";
import { keyOf, type Selection } from "./useSelection";
import type { LiveTable } from "./useTable";
import { useColumns } from "./widths";

const HEADER_HEIGHT = 30;
/** The most that the style sheet pads a row by. */
const EDGES = 32;
const OVERSCAN = 12;
/** Rows are fetched in whole blocks with one to spare on each side, so most scrolling asks for nothing. */
const BLOCK = 32;

export type Range = { offset: number; limit: number };

/** Scrolls a row that is out of sight to the middle. */
export function centre(grid: HTMLElement, index: number): void {
  const top = index * ROW_HEIGHT;
  if (top + ROW_HEIGHT + HEADER_HEIGHT > grid.clientHeight) grid.scrollTop = top - grid.clientHeight / 2;
}

export function rangeAround(first: number): Range {
  const blocks = Math.ceil(screen.height / ROW_HEIGHT / BLOCK) + 3;
  return { offset: Math.max(0, Math.floor(first / BLOCK) - 1) * BLOCK, limit: blocks * BLOCK };
}

type Props = {
  ref: RefObject<HTMLDivElement | null>;
  label: string;
  table: LiveTable;
  selection: Selection;
  sort: RowOrder | null;
  onSort: (sort: RowOrder) => void;
  onRange: (range: Range) => void;
  /** Enter was pressed on the row whose details are open already. */
  onEnterDetails: () => void;
};

/** Draws the rows in view, of a table that stays in Rust. */
export function Grid({ ref, label, table, selection, sort, onSort, onRange, onEnterDetails }: Props) {
  const { slice, busy, query } = table;
  const selectedId = useId();
  const [first, setFirst] = useState(0);
  const [box, setBox] = useState({ width: 0, height: innerHeight });
  const page = Math.max(1, Math.floor((box.height - HEADER_HEIGHT) / ROW_HEIGHT));
  const count = slice?.matching ?? 0;
  const columns = slice?.columns ?? [];
  const occasion = JSON.stringify([query?.text, query?.labels, query?.sort, slice && isLoading(slice)]);
  const hasPanel = selection.opened !== null;
  const { template, width, omitted } = useColumns(slice, occasion, box.width - EDGES, hasPanel);

  useLayoutEffect(() => {
    const grid = ref.current;
    if (!grid) return;
    const measure = () => setBox({ width: grid.clientWidth, height: grid.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(grid);
    measure();
    return () => observer.disconnect();
  }, [ref]);

  // A new grid starts at the top.
  useLayoutEffect(() => onRange(rangeAround(0)), []);

  function onScroll() {
    const top = Math.max(0, Math.floor((ref.current?.scrollTop ?? 0) / ROW_HEIGHT));
    setFirst(top);
    onRange(rangeAround(top));
  }

  function reveal(index: number) {
    const grid = ref.current;
    if (!grid) return;
    const lowest = (index + 1) * ROW_HEIGHT + HEADER_HEIGHT - grid.clientHeight;
    grid.scrollTop = Math.min(index * ROW_HEIGHT, Math.max(lowest, grid.scrollTop));
    onScroll();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const from = selection.position();
    if (event.key === "Enter" && event.target === event.currentTarget) {
      event.preventDefault();
      if (selection.opened && keyOf(selection.opened) === selection.key) onEnterDetails();
      else selection.enter();
      return;
    }
    const targets: Record<string, number> = {
      ArrowDown: from + 1,
      ArrowUp: from - 1,
      PageDown: from + page,
      PageUp: from - page,
      Home: 0,
      End: count - 1,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const to = Math.max(0, Math.min(count - 1, target));
    ref.current?.focus();
    selection.moveTo(to);
    reveal(to);
  }

  const offset = slice?.offset ?? 0;
  const start = Math.max(offset, first - OVERSCAN);
  const rows = slice?.rows.slice(start - offset, Math.max(0, first + page + OVERSCAN - offset)) ?? [];
  const isSelectionDrawn = rows.some(({ object }) => keyOf(object) === selection.key);
  return (
    <div
      ref={ref}
      role="grid"
      className="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={count + 1}
      aria-busy={busy}
      aria-activedescendant={isSelectionDrawn ? selectedId : undefined}
      style={{ "--columns": template, "--least-width": `${width}px`, "--row-height": `${ROW_HEIGHT}px` }}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      {columns.length > 0 && (
        <div role="row" className="grid-head" style={{ height: HEADER_HEIGHT }}>
          {[...columns.entries()].map(([column, title]) => (
            <Header
              key={column}
              title={title}
              hidden={omitted.includes(column)}
              sort={sort}
              onSort={onSort}
            />
          ))}
        </div>
      )}
      <div role="rowgroup" className="grid-body" style={{ height: count * ROW_HEIGHT }}>
        {rows.map((row, at) => {
          const index = start + at;
          const selected = keyOf(row.object) === selection.key;
          return (
            <Row
              // By position, so that a new order changes texts and builds no elements.
              key={index}
              id={selected ? selectedId : undefined}
              row={row}
              index={index}
              columns={columns}
              omitted={omitted}
              selected={selected}
              onOpen={selection.open}
            />
          );
        })}
      </div>
    </div>
  );
}

type HeaderProps = { title: string; hidden: boolean } & Pick<Props, "sort" | "onSort">;

function Header({ title, hidden, sort, onSort }: HeaderProps) {
  const order = sort?.column !== title ? "none" : sort.descending ? "descending" : "ascending";
  return (
    <div role="columnheader" aria-sort={order} hidden={hidden}>
      <button type="button" onClick={() => onSort({ column: title, descending: order === "ascending" })}>
        <span className="clip">{title}</span>
        {order === "ascending" && <ArrowUp />}
        {order === "descending" && <ArrowDown />}
      </button>
    </div>
  );
}
