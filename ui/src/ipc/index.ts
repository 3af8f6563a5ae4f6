export { asAppError, call, confirmOnce, invalid } from "./call";
export { onAppEvent, useAppEvent, useDesktopEvent } from "./events";
export type * from "./generated";
export {
  ALL_CLUSTERS,
  CATALOGUE_FRESH_MS,
  CLOUD_FRESH_MS,
  queryClient,
  replyOptions,
  useAction,
  useCommand,
  useReply,
} from "./queries";
export { useStatus } from "./statuses";
export { refresh, useSync } from "./sync";
