import { type QueryClient, type QueryKey, useQuery } from "@tanstack/react-query";
import { asAppError, type Command } from "./call";
import { onAppEvent, subscribe } from "./events";
import type { AppEvent, ClusterId, Operation } from "./generated";
import { queryClient } from "./queries";
import { recordStatuses } from "./statuses";

const PAUSE_MS = 200;

// Nothing here may ask a cloud or a machine: reading a cloud view changes the registry, so it would never end.
const OUTDATED_BY: Partial<Record<AppEvent["kind"], Command[]>> = {
  "registry-changed": [
    "cluster_list",
    "cluster_get",
    "cluster_labels",
    "cluster_forgotten",
    "vault_credentials",
    "account_list",
    "account_clusters",
    "cluster_spec",
    "fleet_cost",
    "object_controls",
    "guest_list",
  ],
  "attention-changed": ["attention_list"],
  "forwards-changed": ["forward_list"],
  "operations-changed": ["operation_list", "operation_get", "guest_list"],
  "vault-changed": ["vault_status", "vault_credentials", "guest_list"],
};

/** Makes a function that refetches queries: one round at a time, the last begun after the last request. */
export function refresher(client: QueryClient): (queryKey: QueryKey) => Promise<void> {
  const wantedAgain = new Map<string, boolean>();
  return async (queryKey) => {
    const id = JSON.stringify(queryKey);
    const underWay = wantedAgain.has(id);
    wantedAgain.set(id, true);
    if (underWay) return;
    while (wantedAgain.get(id)) {
      // A fetch that has already begun may have read the old state.
      wantedAgain.set(id, client.isFetching({ queryKey }) > 0);
      await client.invalidateQueries({ queryKey }, { cancelRefetch: false });
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    wantedAgain.delete(id);
  };
}

export const refresh = refresher(queryClient);

/** The clusters on which an operation has come to rest between two readings of the list. */
export function settledClusters(before: Operation[], after: Operation[]): Set<ClusterId> {
  const mark = ({ id, state, finishedAt }: Operation) => `${id} ${state} ${finishedAt}`;
  const known = new Set(before.map(mark));
  const atRest = after.filter(({ state }) => state !== "running" && state !== "rolling-back");
  return new Set(atRest.filter((each) => !known.has(mark(each))).map(({ clusterId }) => clusterId));
}

/** What asks a cloud or a machine is asked again once an operation has changed the answer. */
export function followOperations(client: QueryClient, again: (queryKey: QueryKey) => unknown): void {
  let seen: Operation[] | undefined;
  client.getQueryCache().subscribe(({ query }) => {
    const operations =
      query.queryKey[0] === "operation_list" && (query.state.data as Operation[] | undefined);
    if (!operations || operations === seen) return;
    const settled = settledClusters(seen ?? operations, operations);
    seen = operations;
    for (const id of settled) {
      again(["cluster_inventory", { id }]);
      again(["cluster_cloud", { id }]);
      again(["cluster_files", { id }]);
    }
    if (settled.size === 0) return;
    again(["account_survey"]);
    again(["account_facts"]);
  });
}

/** Once it has succeeded, every reply on screen is kept up to date. */
export function useSync() {
  const queryFn = () =>
    startSync().then(
      () => true,
      (cause) => Promise.reject(asAppError(cause)),
    );
  return useQuery({ queryKey: ["subscribe"], queryFn, staleTime: "static" });
}

function startSync(): Promise<void> {
  followOperations(queryClient, refresh);
  onAppEvent((event) => {
    for (const command of OUTDATED_BY[event.kind] ?? []) refresh([command]);
    if (event.kind !== "statuses") return;
    if (recordStatuses(event.statuses)) refresh(["cluster_list"]);
    for (const [id] of event.statuses) {
      const queryKey = ["cluster_nodes", { id }];
      if (queryClient.getQueryState(queryKey)) refresh(queryKey);
    }
  });
  return subscribe();
}
