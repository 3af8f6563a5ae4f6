import { useQuery } from "@tanstack/react-query";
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

/** Tells, by an account's name, whether its cloud has no prices, so that none is shown or missed. */
export function useUnbilled(): (account: string | undefined) => boolean {
  const providers = useProviders().data;
  // The fleet's rows mount often, and events keep the list up to date.
  const accounts = useQuery({
    ...replyOptions("account_list", {}),
    staleTime: Number.POSITIVE_INFINITY,
  }).data;
  return (account) => {
    const id = accounts?.find(({ name }) => name === account)?.provider;
    return providers?.find((provider) => provider.id === id)?.isUnbilled === true;
  };
}

export const useIsUnbilled = (account: string | undefined): boolean => useUnbilled()(account);

/** Tells whether a created cluster is known to have no bill, as on this computer or one's own hardware. */
export function useCostsNothing(): (cluster: Cluster) => boolean {
  const [providers, isUnbilled] = [useProviders().data, useUnbilled()];
  return ({ provider, cloud }) =>
    isUnbilled(cloud?.account) || providers?.find(({ id }) => id === provider)?.forTryingOut === true;
}
