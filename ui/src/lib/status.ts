import type { Cluster, ClusterStatus, Usage } from "../ipc";
import { formatBytes, formatCores, formatNumber } from "./format";

const STALE_AFTER_MS = 3 * 60_000;

export const RESOURCES = {
  cpuMillis: { title: "CPU", unit: "cores", format: formatCores },
  memoryBytes: { title: "Memory", unit: null, format: formatBytes },
  pods: { title: "Pods", unit: null, format: formatNumber },
  gpus: { title: "GPUs", unit: null, format: formatNumber },
};

export type ResourceKey = keyof typeof RESOURCES;
export type Gap = "Not allowed" | "Unknown";

/** Why a figure that comes from this source is missing. */
export function gapOf(source: string | null, notAllowed: string[]): Gap {
  return source && notAllowed.includes(source) ? "Not allowed" : "Unknown";
}

/** What must be readable for a figure to be known. Nothing tells how much of a GPU is used. */
export function sourceOf(resource: ResourceKey, part: keyof Usage): string | null {
  if (part === "capacity" || part === "allocatable") return "nodes";
  if (part === "requested" || resource === "pods") return "pods";
  return resource === "gpus" ? null : "metrics";
}

export type Load = { basis: "used" | "requested"; amount: number; allocatable: number; share: number };

/** How full a resource is: by use where that is measured, else by requests. */
export function loadOf(resource: ResourceKey, usage: Usage, notAllowed: string[]): Load | Gap | "None" {
  const { allocatable } = usage;
  if (allocatable === null) return gapOf("nodes", notAllowed);
  if (allocatable === 0) return "None";
  const basis = usage.used !== null && sourceOf(resource, "used") === "metrics" ? "used" : "requested";
  const amount = usage[basis];
  if (amount === null) return gapOf("pods", notAllowed);
  return { basis, amount, allocatable, share: amount / allocatable };
}

export function nodeTotal({ nodes }: ClusterStatus): number | null {
  return nodes.controlPlane === null || nodes.workers === null ? null : nodes.controlPlane + nodes.workers;
}

export const isAnswering = (status: ClusterStatus | null): boolean =>
  status?.health === "healthy" || status?.health === "degraded";

/** When what is shown was true, if that was not just now. */
export function staleSince(status: ClusterStatus, now: number): string | null {
  if (!isAnswering(status)) return status.observedAt;
  return now - Date.parse(status.checkedAt) > STALE_AFTER_MS ? status.checkedAt : null;
}

/** Where there is little room, a long address in front would push the cause out of sight. */
export function withoutAddress(reason: string, { endpoint }: Cluster): string {
  return endpoint && reason.startsWith(`${endpoint.server} `)
    ? `It${reason.slice(endpoint.server.length)}`
    : reason;
}
