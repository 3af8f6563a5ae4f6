import { CircleCheck, CircleDashed, CircleX, TriangleAlert } from "lucide-react";
import type { Look } from "../components/Badges";
import type { GuestCredential, GuestGrant, GuestState } from "../ipc";
import { ExpiryDate } from "../vault/Credential";

const STATES: Record<GuestState, Look> = {
  active: { word: "Active", icon: CircleCheck, tone: "good" },
  unfinished: { word: "Unfinished", icon: CircleDashed, tone: "warn" },
  "partly-revoked": { word: "Partly revoked", icon: TriangleAlert, tone: "bad" },
};

const EXPIRED: Look = { word: "Expired", icon: CircleX, tone: "bad" };

export function lookOf({ state, grant }: GuestCredential, now: number): Look {
  return state === "active" && grant?.expiresAt && Date.parse(grant.expiresAt) <= now
    ? EXPIRED
    : STATES[state];
}

export type GuestProps = { credential: GuestCredential; onClose: () => void };

export function GuestExpiry({ grant }: { grant: GuestGrant | null }) {
  if (!grant) return <span className="faint">No token</span>;
  return grant.expiresAt ? <ExpiryDate at={grant.expiresAt} /> : <span className="muted">When revoked</span>;
}

export const managerName = ({ deliveredTo }: GuestCredential): string => deliveredTo ?? "A forgotten cluster";

/** A created cluster's kubeconfig is in that cluster alone. */
export const canBeSaved = ({ state, grant, created }: GuestCredential): boolean =>
  state === "active" && grant !== null && created === null;
