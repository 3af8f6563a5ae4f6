import { type ClusterId, type GuestRequest, invalid } from "../ipc";

const DAY_SECONDS = 86_400;
const MOST_DAYS = 3650;

/** The issue dialog's fields, as typed. What a switch hides is kept, and not sent. */
export type GuestDraft = {
  guest: string;
  namespace: string;
  expires: boolean;
  days: string;
  storage: boolean;
  address: string;
  delivers: boolean;
  manager: ClusterId | null;
  managerNamespace: string;
};

export const newDraft = (managerNamespace: string): GuestDraft => ({
  guest: "",
  namespace: "",
  expires: false,
  days: "90",
  storage: true,
  address: "",
  delivers: false,
  manager: null,
  managerNamespace,
});

/** Throws where a half-filled choice would otherwise pass for "never expires" or "no delivery". */
export function requestOf(draft: GuestDraft): GuestRequest {
  const { expires, delivers, manager } = draft;
  const days = /^\d+$/.test(draft.days.trim()) ? Number(draft.days) : 0;
  if (expires && (days < 1 || days > MOST_DAYS)) {
    throw invalid("lifetimeSeconds", "That is no lifetime.", `Give 1 to ${MOST_DAYS} days.`);
  }
  if (delivers && !manager) throw invalid("delivery.cluster", "No cluster is chosen.", "Choose one.");
  return {
    guest: draft.guest.trim(),
    namespace: draft.namespace.trim(),
    lifetimeSeconds: expires ? days * DAY_SECONDS : null,
    storage: draft.storage,
    address: draft.address.trim() || null,
    delivery: delivers && manager ? { cluster: manager, namespace: draft.managerNamespace.trim() } : null,
  };
}

/** The keys whose faults show beside a field. */
export const shownKeys = ({ delivers }: GuestDraft): string[] => [
  "guest",
  "namespace",
  "address",
  "lifetimeSeconds",
  ...(delivers ? ["delivery.cluster", "delivery.namespace"] : []),
];
