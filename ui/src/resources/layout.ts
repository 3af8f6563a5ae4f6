import { stateColumn } from "./looks";

/** Names, and columns from this width on, share what room is left: rows further down may need it. */
const SPARE_FROM = 180;
const MOST_SPARE = 200;
/** How far a column gives way where the table does not fit. Names differ at their end, so they keep most. */
const LEAST: Record<string, number> = { CLUSTER: 140, NAMESPACE: 140, NAME: 360 };
const LEAST_OF_OTHERS = 220;

type Column = { title: string; needed: number };
/** A column's width, or null where it is left out. */
export type Layout = Array<number | null>;

const sum = (widths: number[]) => widths.reduce((total, each) => total + each, 0);
const leastOf = ({ title, needed }: Column) => Math.min(needed, LEAST[title] ?? LEAST_OF_OTHERS);

/** Long texts give way, so that one long name does not push every state out of sight. */
function fitted(columns: Column[], room: number): number[] {
  const lacking = sum(columns.map(({ needed }) => needed)) - room;
  if (lacking <= 0) {
    const shares = ({ title, needed }: Column) => title === "NAME" || needed >= SPARE_FROM;
    const spare = Math.min(MOST_SPARE, Math.floor(-lacking / columns.filter(shares).length));
    return columns.map((column) => column.needed + (shares(column) ? spare : 0));
  }
  const slack = sum(columns.map((column) => column.needed - leastOf(column)));
  const kept = Math.max(0, 1 - lacking / slack);
  return columns.map((column) => Math.floor(leastOf(column) + (column.needed - leastOf(column)) * kept));
}

/** Where the rest still does not fit, it is reached by scrolling. */
export function wholeLayout(columns: Column[], room: number): Layout {
  const widths = fitted(columns, room);
  const last = columns.at(-1);
  // Nothing lies beyond an event's message, so it is read to its end by scrolling.
  return last?.title === "MESSAGE"
    ? [...widths.slice(0, -1), Math.max(last.needed, ...widths.slice(-1))]
    : widths;
}

/** Beside an object's details: the name, the state, and from the left whatever else has room. */
export function narrowLayout(columns: Column[], room: number): Layout {
  const titled = (wanted: string) => columns.find(({ title }) => title === wanted);
  const name = titled("OBJECT") ?? titled("NAME");
  if (!name) return wholeLayout(columns, room);
  const state = columns[stateColumn(columns.map(({ title }) => title))];
  const kept = new Set(state ? [name, state] : [name]);
  for (const column of columns) {
    if (sum([...kept, column].map(leastOf)) <= room) kept.add(column);
  }
  const shown = columns.filter((column) => kept.has(column));
  const widths = fitted(shown, room);
  const excess = Math.max(0, sum(widths) - room);
  return columns.map((column) => {
    const width = widths[shown.indexOf(column)];
    return width === undefined ? null : Math.max(0, width - (column === name ? excess : 0));
  });
}
