import { keepPreviousData, QueryClient, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { type Args, asAppError, type Command, call, type Reply } from "./call";
import type { AppError, ClusterQuery } from "./generated";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: AppError;
  }
}

export const ALL_CLUSTERS: ClusterQuery = {
  text: "",
  labels: [],
  attention: false,
  order: "newest",
  offset: 0,
  limit: null,
};

/** A cloud counts requests by the hour, so what it said is not asked again for this long, unless told to. */
export const CLOUD_FRESH_MS = 2 * 60_000;
export const CATALOGUE_FRESH_MS = 5 * 60_000;

export const queryClient = new QueryClient({
  defaultOptions: {
    // Rust answers with or without a network, and does its own retrying.
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false },
    // A mutation's arguments can be secret, so they are not kept.
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

export function replyOptions<C extends Command>(command: C, args: Args<C>) {
  return queryOptions({ queryKey: [command, args], queryFn: () => call(command, args) });
}

type ReplyOptions = {
  enabled?: boolean;
  /** Show the reply to the last arguments until the new one is here. */
  keepPrevious?: boolean;
  /** Forget the reply once it is off screen, because a decision rests on it. */
  fresh?: boolean;
  /** Asks a cloud: coming back to the screen soon does not ask again. */
  costly?: boolean;
  /** For what no event announces. */
  pollMs?: number;
};

/** The reply to a command that only reads. Events keep it up to date. */
export function useReply<C extends Command>(command: C, args: Args<C>, options: ReplyOptions = {}) {
  return useQuery<Reply<C>>({
    queryKey: [command, args],
    queryFn: () => call(command, args),
    enabled: options.enabled,
    refetchInterval: options.pollMs,
    ...(options.keepPrevious && { placeholderData: keepPreviousData }),
    ...(options.costly && { staleTime: CLOUD_FRESH_MS }),
    ...(options.fresh && { gcTime: 0 }),
  });
}

/** `onSuccess` runs even if the component has gone by then. */
type Callbacks<Result> = { onSuccess?: (result: Result) => unknown; onError?: (error: AppError) => void };

/** Work that the user starts, with its pending and error state. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  callbacks: Callbacks<Result> = {},
) {
  return useMutation<Result, AppError, Input>({
    mutationFn: (input) => run(input).catch((cause) => Promise.reject(asAppError(cause))),
    ...callbacks,
  });
}

export function useCommand<C extends Command>(command: C, callbacks?: Callbacks<Reply<C>>) {
  return useAction((args: Args<C>) => call(command, args), callbacks);
}
