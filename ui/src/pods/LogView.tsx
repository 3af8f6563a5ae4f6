import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import type { LogLine, LogSlice } from "../ipc";

/** Of a line that is not wrapped, and so of each line that is not fetched. As in pods.css. */
const LINE_HEIGHT = 18;
const MARGIN = 40;
export const PAGE_LINES = 240;
const UPWARD_KEYS = ["ArrowUp", "PageUp", "Home"];

type Props = {
  page: LogSlice;
  total: number;
  wraps: boolean;
  follows: boolean;
  /** Asks for the lines from an offset on, or with null for the end. */
  onMove: (offset: number | null) => void;
  children: (line: LogLine) => ReactNode;
};

/** One page of lines, of any height, between two gaps that stand for the others. */
export function LogView({ page, total, wraps, follows, onMove, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  /** The top line in view, and how far below the edge it starts. */
  const anchor = useRef<{ number: string; distance: number }>(null);
  const lastTop = useRef(0);
  const after = Math.max(0, total - page.offset - page.lines.length);

  /** Notes the top line in view, and gives its position in the log. */
  function locate(box: HTMLElement): number {
    const rows = [...box.querySelectorAll<HTMLElement>("[data-number]")];
    const top = box.scrollTop;
    const index = rows.findIndex((row) => row.offsetTop + row.offsetHeight > top);
    const row = rows[index];
    const isInView = row && row.offsetTop < top + box.clientHeight;
    anchor.current = isInView ? { number: row.dataset.number ?? "", distance: row.offsetTop - top } : null;
    if (!row) return total - Math.ceil((box.scrollHeight - top) / LINE_HEIGHT);
    return row.offsetTop > top ? Math.floor(top / LINE_HEIGHT) : page.offset + index;
  }

  // After each drawing: the end stays in view, or else the line that was on top.
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    const held = anchor.current;
    const row = held && box.querySelector<HTMLElement>(`[data-number="${held.number}"]`);
    const top = follows ? box.scrollHeight : row ? row.offsetTop - held.distance : box.scrollTop;
    // Any assignment would end a smooth scroll, and the last scroll may not have been reported yet.
    const unreported = follows || !row ? 0 : box.scrollTop - lastTop.current;
    if (follows || top !== lastTop.current) box.scrollTop = top + unreported;
    lastTop.current = box.scrollTop;
    locate(box);
  });

  useEffect(() => {
    const box = scroller.current;
    if (!box || !follows) return;
    const resizing = new ResizeObserver(() => box.scrollTo({ top: box.scrollHeight }));
    resizing.observe(box);
    return () => resizing.disconnect();
  }, [follows]);

  function onScroll(box: HTMLElement) {
    const moved = box.scrollTop - lastTop.current;
    lastTop.current = box.scrollTop;
    const first = locate(box);
    const left = box.scrollHeight - box.scrollTop - box.clientHeight;
    // Near is enough: the end of a busy log moves on while one scrolls to it.
    if (moved > 0 && left < 2 * LINE_HEIGHT) onMove(null);
    else if (left >= 2 && (!follows || moved < 0)) {
      const lacksAbove = page.offset > 0 && first < page.offset + MARGIN;
      const lacksBelow = after > 0 && first > page.offset + PAGE_LINES / 2;
      if (lacksAbove || lacksBelow) onMove(Math.max(0, (Math.floor(first / MARGIN) - 1) * MARGIN));
      else if (follows) onMove(page.offset);
    }
  }

  // A busy log would pull the view back before the scrolling shows.
  const pause = (box: HTMLElement) => follows && box.scrollTop > 0 && onMove(page.offset);

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (UPWARD_KEYS.includes(event.key)) pause(event.currentTarget);
    // At once: a glide would fetch each page on its way.
    if (event.key === "Home") event.currentTarget.scrollTop = 0;
    else if (event.key === "End") onMove(null);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      className={wraps ? "log-lines wraps" : "log-lines"}
      role="log"
      aria-label="Log lines"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
      tabIndex={0}
      onScroll={(event) => onScroll(event.currentTarget)}
      onWheel={(event) => event.deltaY < 0 && pause(event.currentTarget)}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: page.offset * LINE_HEIGHT }} />
      {page.lines.map((line) => (
        <div key={line.number} className="log-line" data-number={line.number}>
          {children(line)}
        </div>
      ))}
      <div style={{ height: after * LINE_HEIGHT }} />
    </div>
  );
}
