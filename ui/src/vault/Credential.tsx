import { CircleX, TriangleAlert } from "lucide-react";
import { State } from "../components/Badges";
import type { CredentialSummary } from "../ipc";
import { CREDENTIAL_KINDS, formatMoment, formatRelative } from "../lib/format";
import { useNow } from "../lib/hooks";

const SOON_MS = 14 * 86_400_000;

export function CredentialKind({ credential: { kind, subject } }: { credential: CredentialSummary }) {
  return (
    <span>
      {CREDENTIAL_KINDS[kind]} {subject && <span className="muted">{subject}</span>}
    </span>
  );
}

export function Expiry({ credential: { kind, expiresAt } }: { credential: CredentialSummary }) {
  if (kind === "exec-plugin" || kind === "oidc") return <span className="muted">Renewed by signing in</span>;
  return expiresAt ? <ExpiryDate at={expiresAt} /> : <span className="faint">No date stated</span>;
}

export function ExpiryDate({ at: expiresAt }: { at: string }) {
  const now = useNow();
  const left = Date.parse(expiresAt) - now;
  const when = formatRelative(expiresAt, now);
  return (
    <time dateTime={expiresAt} title={formatMoment(expiresAt)}>
      {left <= 0 && <State look={{ word: `Expired ${when}`, icon: CircleX, tone: "bad" }} />}
      {left > 0 && left < SOON_MS && <State look={{ word: when, icon: TriangleAlert, tone: "warn" }} />}
      {left >= SOON_MS && when}
    </time>
  );
}
