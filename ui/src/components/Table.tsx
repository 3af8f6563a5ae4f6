import { useVirtualizer } from "@tanstack/react-virtual";
import { Fragment, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

export type Column = { title: string; width?: string; numeric?: boolean };

type Props = {
  label: string;
  columns: Column[];
  count: number;
  rowHeight: number;
  /** Renders the `tr` at an index. */
  row: (index: number) => ReactNode;
  /** Told the first and last index that is drawn. */
  onRange?: (first: number, last: number) => void;
};

/** Draws only the rows in view, so its length does not matter. */
export function Table({ label, columns, count, rowHeight, row, onRange }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  const items = virtualizer.getVirtualItems();
  const first = items[0]?.index ?? 0;
  const last = items.at(-1)?.index ?? -1;
  useEffect(() => onRange?.(first, last), [onRange, first, last]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
    <div className="card table" ref={scroller} tabIndex={0}>
      <table
        aria-label={label}
        aria-rowcount={count + 1}
        onKeyDown={moveBetweenRows}
        style={{ "--row-height": `${rowHeight}px` }}
      >
        <TableHead columns={columns} />
        <tbody>
          <Gap height={first * rowHeight} />
          {items.map(({ index }) => (
            <Fragment key={index}>{row(index)}</Fragment>
          ))}
          <Gap height={(count - 1 - last) * rowHeight} />
        </tbody>
      </table>
    </div>
  );
}

export function TableHead({ columns }: { columns: Column[] }) {
  return (
    <thead>
      <tr>
        {columns.map(({ title, width, numeric }) => (
          <th key={title} scope="col" className={numeric ? "numeric" : undefined} style={{ width }}>
            {title || <span className="unseen">Actions</span>}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function Gap({ height }: { height: number }) {
  return height > 0 && <tr style={{ height }} aria-hidden />;
}

function moveBetweenRows(event: KeyboardEvent) {
  if (!(event.target instanceof Element) || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
  const row = event.target.closest("tr");
  const next = event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
  next?.querySelector("button")?.focus();
  event.preventDefault();
}
