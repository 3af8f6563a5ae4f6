import { ArrowUpCircle, CircleCheck, CircleDashed, CirclePause, CircleX, TriangleAlert } from "lucide-react";
import type { Look } from "../components/Badges";
import type { Instance, InstanceGroup, Node, NodeMatch } from "../ipc";
import { capitalised, count } from "../lib/format";

/** Each cloud has its own words. One that is not known here is shown as it is, and judged neither way. */
export function stateLook(state: string): Look {
  const word = capitalised(state);
  if (/^(running|active|healthy)$/i.test(state)) return { word, icon: CircleCheck, tone: "good" };
  if (/\b(unreachable|grace period)\b/i.test(state)) return { word, icon: TriangleAlert, tone: "warn" };
  if (/^(off|stopped)$/i.test(state)) return { word, icon: CirclePause, tone: "warn" };
  if (/^hibernated$/i.test(state)) return { word, icon: CirclePause, tone: "idle" };
  if (/\b(error|failed|unhealthy)$/i.test(state)) return { word, icon: CircleX, tone: "bad" };
  return { word, icon: CircleDashed, tone: "idle" };
}

export const updateLook = (needsUpdate: boolean): Look =>
  needsUpdate
    ? { word: "Needs update", icon: ArrowUpCircle, tone: "warn" }
    : { word: "Up to date", icon: CircleCheck, tone: "good" };

export function nodeLook(node: NodeMatch): Look {
  if (node.kind === "unknown") return { word: "Unknown", icon: CircleDashed, tone: "idle" };
  if (node.kind === "missing") return { word: "No node", icon: CircleX, tone: "warn" };
  return node.ready
    ? { word: "Ready", icon: CircleCheck, tone: "good" }
    : { word: "Not ready", icon: CircleX, tone: "bad" };
}

/** The cloud is seldom asked, but the Nodes are watched, so they have the last word. Null: it is silent. */
export function liveNode({ name, node }: Instance, nodes: Node[] | null | undefined): NodeMatch {
  if (nodes === undefined) return node;
  if (nodes === null) return { kind: "unknown" };
  const live = nodes.find((each) => each.name === (node.kind === "found" ? node.name : name));
  if (live) return { kind: "found", name: live.name, ready: live.ready };
  return node.kind === "found" ? { kind: "missing" } : node;
}

/** "2 machines · min 1, target 3, max 10". */
export function describeSize({ instances, min, target, max, summary }: InstanceGroup): string {
  if (summary) return summary;
  const bounds = Object.entries({ min, target, max }).filter(([, value]) => value !== null);
  const sizes = bounds.map(([word, value]) => `${word} ${value}`).join(", ");
  return [count(instances.length, "machine"), sizes].filter(Boolean).join(" · ");
}
