import { useQuery } from "@tanstack/react-query";
import { CLOUD_FRESH_MS, type FoundCluster, replyOptions, useReply } from "../ipc";
import { count } from "../lib/format";

const CREATION_POLL_MS = 15_000;

/** It is read again by itself only while a managed cluster is being created, here or elsewhere. */
export function useSurvey(name: string, isManaged = false) {
  const operations = useReply("operation_list", {}).data ?? [];
  const isCreating =
    isManaged &&
    operations.some(
      ({ kind, state, spec }) => kind === "create" && state === "running" && spec.account === name,
    );
  return useQuery({
    ...replyOptions("account_survey", { name }),
    staleTime: isCreating ? 0 : CLOUD_FRESH_MS,
    refetchInterval: ({ state }) =>
      !state.error && (isCreating || state.data?.clusters.some(({ creation }) => creation))
        ? CREATION_POLL_MS
        : false,
  });
}

export function standing({ name, entry, madeAs, state }: FoundCluster, isUnbilled = false): string {
  if (!entry) return madeAs ? "Not known on this computer" : "Not on the fleet";
  if (entry.forgotten) return isUnbilled ? "Forgotten" : "Forgotten, still billed";
  // Only a managed cluster has a state, and it is never attached.
  if (state === null && entry.id !== madeAs) return `Attached to ${entry.name}`;
  return entry.name === name ? "On the fleet" : `On the fleet as ${entry.name}`;
}

/** "1.34.2 · eu01-1 · 2 machines". */
export const describeFound = ({ version, location, machines }: FoundCluster): string =>
  [version, location, machines > 0 && count(machines, "machine")].filter(Boolean).join(" · ");
