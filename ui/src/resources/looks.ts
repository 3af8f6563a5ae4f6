import { Circle, CircleCheck, CircleDashed, CircleX, Info, TriangleAlert } from "lucide-react";
import type { Look } from "../components/Badges";

type Mark = Omit<Look, "word">;

const GOOD: Mark = { icon: CircleCheck, tone: "good" };
const DONE: Mark = { icon: CircleCheck, tone: "idle" };
const UNDER_WAY: Mark = { icon: CircleDashed, tone: "warn" };
const DOUBTFUL: Mark = { icon: TriangleAlert, tone: "warn" };
const BAD: Mark = { icon: CircleX, tone: "bad" };
const OTHER: Mark = { icon: Circle, tone: "idle" };

/** The first that matches counts. */
const WORDS: Array<[RegExp, Mark]> = [
  [/Err|BackOff|Fail|Invalid|NotReady|OOMKilled|Evicted|Exceeded|CannotRun|OutOf|ExitCode:|Signal:/, BAD],
  [/^(Lost|NodeLost|Denied|Unhealthy)$/, BAD],
  [/Unknown|SchedulingDisabled|^(Degraded|Released)$/, DOUBTFUL],
  [
    /^(Pending|ContainerCreating|PodInitializing|SchedulingGated|Terminating|Progressing|Init:.*)$/,
    UNDER_WAY,
  ],
  [/^(Completed?|Succeeded)$/, DONE],
  [/^(Running|Ready|Active|Bound|Available|Healthy)$/, GOOD],
];

/** For "2/3", and for the "True" or "False" of a custom kind. */
function readiness(text: string): Mark | null {
  const [, ready, wanted] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (wanted === "0") return OTHER;
  if (wanted) return Number(ready) >= Number(wanted) ? GOOD : DOUBTFUL;
  if (/^true$/i.test(text)) return GOOD;
  return /^(false|unknown)$/i.test(text) ? DOUBTFUL : null;
}

/** The column that tells how an object is doing, or -1. */
export function stateColumn(columns: string[]): number {
  const isEvents = columns.includes("LAST SEEN");
  const titles = isEvents ? ["TYPE"] : ["STATUS", "PHASE", "STATE", "READY"];
  return titles.map((title) => columns.indexOf(title)).find((index) => index >= 0) ?? -1;
}

/** How the cell in the state column is drawn. */
export function lookOf(columns: string[], cells: string[]): Look | null {
  const column = stateColumn(columns);
  const word = cells[column];
  if (!word) return null;
  const title = columns[column];
  if (title === "TYPE") return { word, ...(word === "Warning" ? DOUBTFUL : { icon: Info, tone: "idle" }) };
  const ready = readiness(cells[columns.indexOf("READY")] ?? "");
  if (title === "READY") return ready && { word, ...ready };
  // A custom kind may put a whole sentence here, in which a word proves nothing.
  const known = word.includes(" ") ? undefined : WORDS.find(([pattern]) => pattern.test(word))?.[1];
  const mark = known ?? ready ?? OTHER;
  return { word, ...(mark === GOOD && ready === DOUBTFUL ? DOUBTFUL : mark) };
}
