import { type Cluster, refresh, useReply } from "../ipc";

/** Asks the cloud alone, so it works while the cluster is silent. */
export function useCloudView({ id, cloud }: Cluster) {
  return useReply("cluster_cloud", { id }, { enabled: cloud !== null, costly: true });
}

/** Asks the machines, and for a cluster at a cloud the cloud too. */
export function useInventory({ id, provider, cloud }: Cluster) {
  return useReply("cluster_inventory", { id }, { enabled: provider !== null, costly: cloud !== null });
}

/** For a change that is no operation. Only what is on screen, once any navigation has shown, is asked for. */
export function outdateCloud(): void {
  for (const command of [
    "cluster_cloud",
    "cluster_inventory",
    "account_facts",
    "account_survey",
    "account_view",
  ]) {
    setTimeout(() => refresh([command]));
  }
}
