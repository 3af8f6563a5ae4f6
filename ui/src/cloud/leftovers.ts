import type { Plan, Resource } from "../ipc";

const isOfValue = ({ billed, holdsData }: Resource) => billed || holdsData;

/** A managed cluster is gone, and all that remains is Keelyard's note of what the service kept. */
export const isOnlyNoted = ({ removes, keeps }: Pick<Plan, "removes" | "keeps">): boolean =>
  !removes.some(isOfValue) && keeps.some(isOfValue);
