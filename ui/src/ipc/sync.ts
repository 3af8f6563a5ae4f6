import { type QueryClient, type QueryKey, useQuery } from "@tanstack/react-query";
import { asAppError, type Command } from "./call";
import { onAppEvent, subscribe } from "./events";
import type { AppEvent } from "./generated";
import { queryClient } from "./queries";
import { recordStatuses } from "./statuses";

const PAUSE_MS = 200;

const OUTDATED_BY: Partial<Record<AppEvent["kind"], Command[]>> = {
  "registry-changed": [
    "cluster_list",
    "cluster_get",
    "cluster_labels",
    "cluster_forgotten",
    "vault_credentials",
    "account_list",
    "cluster_spec",
    // These ask the machines. An operation's end changes the registry too.
    "cluster_actions",
    "cluster_inventory",
  ],
  "operations-changed": ["operation_list", "operation_get"],
  "vault-changed": ["vault_status", "vault_credentials"],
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
  const refresh = refresher(queryClient);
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
