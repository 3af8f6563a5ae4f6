import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  KeyRound,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Cluster, Health } from "../ipc";
import { displayName, formatMoment, formatRelative, splitName } from "../lib/format";
import { useNow } from "../lib/hooks";
import { type Labels, labelTerms } from "../lib/labels";

export type Look = { word: string; icon: LucideIcon; tone: "good" | "warn" | "bad" | "idle" | "busy" };

const HEALTH: Record<Health, Look> = {
  healthy: { word: "Healthy", icon: CircleCheck, tone: "good" },
  degraded: { word: "Degraded", icon: TriangleAlert, tone: "warn" },
  unreachable: { word: "Unreachable", icon: CircleX, tone: "bad" },
  "needs-sign-in": { word: "Needs sign-in", icon: KeyRound, tone: "warn" },
  stopped: { word: "Stopped", icon: CirclePause, tone: "idle" },
};

export function healthLook(cluster: Cluster, health: Health | undefined): Look {
  if (health) return HEALTH[health];
  return { word: cluster.endpoint ? "Checking…" : "Not ready", icon: CircleDashed, tone: "idle" };
}

/** A state, by icon and word as well as colour. */
export function State({ look: { word, icon: Icon, tone }, iconOnly }: { look: Look; iconOnly?: boolean }) {
  return (
    <span className={`state ${tone}`} title={iconOnly ? word : undefined}>
      <Icon />
      <span className={iconOnly ? "unseen" : "clip"}>{word}</span>
    </span>
  );
}

export function Tag({
  tone,
  title,
  children,
}: {
  tone?: "accent" | "warn";
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className={`tag ${tone ?? ""}`} title={title}>
      {children}
    </span>
  );
}

export function LabelTags({ labels }: { labels: Labels }) {
  return labelTerms(labels).map((term) => <Tag key={term}>{term}</Tag>);
}

export function ClusterIcon({ cluster }: { cluster: Cluster }) {
  const words = splitName(displayName(cluster))[1].match(/[\p{L}\p{N}]+/gu) ?? [];
  const initials = words.slice(0, 2).map((word) => [...word][0]);
  return (
    <span className="cluster-icon" aria-hidden>
      {cluster.icon ?? initials.join("").toUpperCase()}
    </span>
  );
}

/** A name that loses its start, not its end, where there is no room for both. */
export function Name({ text, split = splitName }: { text: string; split?: typeof splitName }) {
  const [start, end] = split(text);
  return (
    <span className="name" title={text}>
      {start && <span className="clip name-start">{start}</span>}
      <span className="clip">{end}</span>
    </span>
  );
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {formatRelative(at, useNow())}
    </time>
  );
}
