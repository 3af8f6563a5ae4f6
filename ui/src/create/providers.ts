import { type Cluster, queryClient, replyOptions, useReply } from "../ipc";

// The providers are compiled in, so their list never goes stale.
queryClient.setQueryDefaults(replyOptions("provider_list", {}).queryKey, {
  staleTime: Number.POSITIVE_INFINITY,
});

export const useProviders = () => useReply("provider_list", {});

export function useProviderTitle({ provider }: Cluster): string {
  const providers = useProviders().data;
  if (provider === null) return "Imported";
  return providers?.find(({ id }) => id === provider)?.title ?? provider;
}
