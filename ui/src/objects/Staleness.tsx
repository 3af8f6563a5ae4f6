import { ErrorNotice, Notice } from "../components/Notice";
import { isStale, type Live } from "./useLive";

const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY_AND_CLOCK = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export function formatRead(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return (isToday ? CLOCK : DAY_AND_CLOCK).format(at);
}

/** Why there is nothing to show, or why what is shown is not the present. */
export function Staleness({ live }: { live: Live<unknown> }) {
  if (!live.last) return <ErrorNotice error={live.error} />;
  if (!isStale(live)) return null;
  return (
    <Notice tone="warn" title={`Not live: last read at ${formatRead(live.last.at)}`}>
      {live.error ? `${live.error.message} ${live.error.action}` : "The cluster has not answered since."}
    </Notice>
  );
}
