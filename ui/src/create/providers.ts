import { type Cluster, type ProviderInfo, queryClient, replyOptions, useReply } from "../ipc";

// The providers are compiled in, so their list never goes stale.
queryClient.setQueryDefaults(replyOptions("provider_list", {}).queryKey, {
  staleTime: Number.POSITIVE_INFINITY,
});

export const useProviders = () => useReply("provider_list", {});

export function useProvider({ provider }: { provider: string | null }): ProviderInfo | undefined {
  return useProviders().data?.find(({ id }) => id === provider);
}

export function useProviderTitle(cluster: Cluster): string {
  return useProvider(cluster)?.title ?? cluster.provider ?? "Imported";
}
