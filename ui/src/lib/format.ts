import type { ClusterDetails, CredentialKind } from "../ipc";

const digits = (most: number) => new Intl.NumberFormat("en", { maximumFractionDigits: most });
const WHOLE = digits(0);
const TENTHS = digits(1);
const THOUSANDTHS = digits(3);
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const TIME_UNITS = [
  ["year", 365 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["min", 60_000],
] as const;

export const formatNumber = (value: number): string => WHOLE.format(value);

export const plural = (noun: string): string => (/(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun}s`);

/** "1 node", "2,000 nodes". */
export function count(value: number, noun: string): string {
  return `${formatNumber(value)} ${value === 1 ? noun : plural(noun)}`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function formatCores(millis: number): string {
  return (millis < 10_000 ? THOUSANDTHS : TENTHS).format(millis / 1000);
}

export function formatBytes(bytes: number): string {
  let value = bytes;
  let unit = 0;
  while (value >= 1023.95 && unit < BYTE_UNITS.length - 1) {
    value /= 1024;
    unit += 1;
  }
  return `${TENTHS.format(value)} ${BYTE_UNITS[unit]}`;
}

/** Something is never rounded to nothing. */
export function formatShare(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${formatNumber(share * 100)}%`;
}

/** "5 min ago", "in 3 days". */
export function formatRelative(timestamp: string, now: number): string {
  const ahead = Date.parse(timestamp) - now;
  const unit = TIME_UNITS.find(([, length]) => Math.abs(ahead) >= length);
  if (!unit) return "just now";
  const amount = Math.round(Math.abs(ahead) / unit[1]);
  const span = unit[0] === "min" ? `${amount} min` : count(amount, unit[0]);
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}

export const formatMoment = (timestamp: string): string => MOMENT.format(Date.parse(timestamp));

export function formatDuration(from: string, to: string): string {
  const seconds = Math.max(0, Date.parse(to) - Date.parse(from)) / 1000;
  if (seconds < 0.1) return "<0.1 s";
  if (seconds < 59.95) return `${TENTHS.format(seconds)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export const displayName = (cluster: ClusterDetails): string => cluster.alias ?? cluster.name;

export const CREDENTIAL_KINDS: Record<CredentialKind, string> = {
  none: "No credential",
  token: "Token",
  "client-certificate": "Client certificate",
  password: "Password",
  "exec-plugin": "Sign-in plugin",
  oidc: "OIDC",
  "cloud-account": "Cloud account",
};

/** Names such as ARNs differ only in their last part, which is given apart. */
export function splitName(name: string): [start: string, end: string] {
  const [, start, end] = /^(.{12,}[/_:])([^/_:]+)$/u.exec(name) ?? [];
  return start && end ? [start, end] : ["", name];
}

/** The nodes of a pool differ in their last part, unless that is a domain. */
export function splitNodeName(name: string): [start: string, end: string] {
  const [, start, end] = /^([^.]{18,})(-[^.-]+)$/.exec(name) ?? [];
  return start && end ? [start, end] : ["", name];
}
