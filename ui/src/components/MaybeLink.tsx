import { call } from "../ipc";
import { LinkButton } from "./Button";
import { toastError } from "./Toasts";

function hostOf(text: string): string | null {
  try {
    return text.startsWith("https://") ? new URL(text).host : null;
  } catch {
    return null;
  }
}

/** A web address shows where it leads, and opens in the browser. Other text stays as it is. */
export function MaybeLink({ text }: { text: string }) {
  const host = hostOf(text);
  if (!host) return text;
  return (
    <LinkButton title={text} onClick={() => call("link_open", { url: text }).catch(toastError)}>
      {host}
    </LinkButton>
  );
}
