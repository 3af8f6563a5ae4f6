import { call, type Forward, invalid } from "../ipc";

export const addressOf = (forward: Forward): string => `127.0.0.1:${forward.localPort}`;

export function openInBrowser(forward: Forward): Promise<unknown> {
  const scheme = [443, 8443].includes(forward.port) ? "https" : "http";
  return call("link_open", { url: `${scheme}://${addressOf(forward)}/` });
}

/** Throws an error for `field` unless the text is a port. */
export function readPort(text: string, field: string): number {
  const port = /^\d{1,5}$/.test(text.trim()) ? Number(text) : 0;
  if (port < 1 || port > 65535) throw invalid(field, "That is not a port.", "Give a number from 1 to 65535.");
  return port;
}
