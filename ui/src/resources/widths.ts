import { useRef } from "react";
import type { TableSlice } from "../ipc";
import { narrowLayout, wholeLayout } from "./layout";
import { stateColumn } from "./looks";

const PADDING = 18;
const ICON = 21;
const WIDEST = 1000;
/** What these cells may come to hold, so that they have the room before they need it. */
const EXPECTED: Record<string, string> = {
  STATUS: "CrashLoopBackOff",
  RESTARTS: "12 (4m30s ago)",
  AGE: "4m30s",
};
const EXPECTED_OF_NODES = { ...EXPECTED, STATUS: "Ready,SchedulingDisabled" };

type Widths = ReadonlyMap<string, number>;

let ruler: CanvasRenderingContext2D | null | undefined;

function measure(text: string): number {
  if (ruler === undefined) {
    ruler = document.createElement("canvas").getContext("2d");
    if (ruler) ruler.font = `500 13px ${getComputedStyle(document.body).fontFamily}`;
  }
  return ruler?.measureText(text).width ?? text.length * 7;
}

/** Widens the columns that these rows do not fit in. None gets narrower. */
function widened(known: Widths, { columns, rows }: TableSlice): Widths {
  const widths = new Map(known);
  const state = stateColumn(columns);
  const expected: typeof EXPECTED = columns.includes("ROLES") ? EXPECTED_OF_NODES : EXPECTED;
  for (const [column, title] of columns.entries()) {
    const texts = [...new Set(rows.map(({ cells }) => cells[column] ?? ""))];
    const longest = texts.sort((a, b) => b.length - a.length).slice(0, 4);
    const content = Math.max(...[expected[title] ?? "", ...longest].map(measure));
    const room = column === state || title === "NAME" ? ICON : 0;
    const needed = Math.max(content + room, measure(title) * 0.85 + 14) + PADDING;
    widths.set(title, Math.max(known.get(title) ?? 0, Math.min(WIDEST, Math.ceil(needed))));
  }
  return widths;
}

/**
 * The columns as a CSS grid, the least width of a row, and the columns that are left out.
 * They are measured once for each `occasion`, so neither scrolling nor a changed row moves them.
 */
export function useColumns(slice: TableSlice | null, occasion: string, room: number, isNarrow: boolean) {
  const fitted = useRef({ occasion: "", widths: new Map() as Widths });
  const titles = slice?.columns ?? [];
  const now = JSON.stringify([occasion, titles, slice?.rows.length === 0]);
  if (slice && fitted.current.occasion !== now) {
    fitted.current = { occasion: now, widths: widened(fitted.current.widths, slice) };
  }
  const columns = titles.map((title) => ({ title, needed: fitted.current.widths.get(title) ?? 0 }));
  const layout = (isNarrow ? narrowLayout : wholeLayout)(columns, room);
  const widths = layout.filter((each) => each !== null);
  return {
    template: widths.map((each) => `${each}px`).join(" "),
    width: widths.reduce((sum, each) => sum + each, 0),
    omitted: layout.flatMap((each, column) => (each === null ? [column] : [])),
  };
}
