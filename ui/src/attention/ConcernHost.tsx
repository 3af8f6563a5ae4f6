import { leave } from "../desktop/leaving";
import { useAppEvent } from "../ipc";
import { follow } from "./concerns";

/** Goes to what the user has chosen in the tray's menu or in a notification. */
export function ConcernHost() {
  useAppEvent((event) => {
    if (event.kind === "show-concern") leave(() => follow(event.link));
  });
  return null;
}
