import {
  Activity,
  CalendarClock,
  CircleQuestionMark,
  CircleX,
  FileDiff,
  Hourglass,
  KeyRound,
  Receipt,
  RefreshCcw,
  ServerOff,
  TriangleAlert,
} from "lucide-react";
import { navigate, showObject } from "../app/navigation";
import type { Look } from "../components/Badges";
import type { Concern, ConcernKind, ConcernLink, Mute } from "../ipc";

export const LOOKS: Record<ConcernKind, Look> = {
  unreachable: { word: "Unreachable", icon: CircleX, tone: "bad" },
  "needs-sign-in": { word: "Needs sign-in", icon: KeyRound, tone: "warn" },
  "operation-failed": { word: "Failed", icon: CircleX, tone: "bad" },
  "operation-waits": { word: "Waiting for you", icon: CircleQuestionMark, tone: "warn" },
  billed: { word: "Still billed", icon: Receipt, tone: "warn" },
  degraded: { word: "Degraded", icon: TriangleAlert, tone: "warn" },
  "node-not-ready": { word: "Node not ready", icon: ServerOff, tone: "bad" },
  "node-pressure": { word: "Node pressure", icon: Activity, tone: "warn" },
  "crash-loop": { word: "Crash loop", icon: RefreshCcw, tone: "bad" },
  pending: { word: "Pending", icon: Hourglass, tone: "warn" },
  expiring: { word: "Expiry", icon: CalendarClock, tone: "warn" },
  "source-changed": { word: "Source changed", icon: FileDiff, tone: "warn" },
};

/** Without a link, the whole list. */
export function follow(link: ConcernLink | null): void {
  if (!link) navigate({ screen: "attention" });
  else if (link.to === "object") showObject(link.object);
  else if (link.to === "cluster") navigate({ screen: "cluster", id: link.id });
  else if (link.to === "operation") navigate({ screen: "operations", id: link.id });
  else if (link.to === "account") navigate({ screen: "accounts", name: link.name });
  else navigate({ screen: "vault" });
}

/** Every word must be somewhere in what the row shows. */
export function matching(concerns: Concern[], text: string, kind: ConcernKind | "all"): Concern[] {
  const words = text.toLowerCase().split(/\s+/);
  return concerns.filter((concern) => {
    const shown = `${LOOKS[concern.kind].word} ${concern.place} ${concern.what}`.toLowerCase();
    return (kind === "all" || concern.kind === kind) && words.every((word) => shown.includes(word));
  });
}

const subject = (mute: Mute) => (mute.what === "all" ? "" : mute.what === "cluster" ? mute.id : mute.key);

export const isMuted = (mutes: Mute[], mute: Mute): boolean =>
  mutes.some((other) => other.what === mute.what && subject(other) === subject(mute));

/** How long it has gone on, in a few characters. */
export function lasted(since: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(since)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `for ${minutes} min`;
  return minutes < 48 * 60 ? `for ${Math.floor(minutes / 60)} h` : `for ${Math.floor(minutes / 1440)} days`;
}

/** The few for the fleet's page. A changed file is the likely cure for a silence, so it takes that one's place. */
export function foremost(concerns: Concern[], limit: number): Concern[] {
  const changed = new Map(
    concerns.filter(({ kind }) => kind === "source-changed").map((each) => [each.cluster, each]),
  );
  const cured = (concern: Concern) =>
    ((concern.kind === "unreachable" || concern.kind === "needs-sign-in") && changed.get(concern.cluster)) ||
    concern;
  return [...new Set(concerns.map(cured))].slice(0, limit);
}
