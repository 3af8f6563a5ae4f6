import { useEffect, useRef } from "react";
import { type ObjectDetails, type ObjectRef, useReply } from "../ipc";
import { resourceOf } from "./subject";
import type { Live } from "./useLive";

/** Each reading costs a review of several rights, so it is rarer than that of the details. */
const PAUSE_MS = 30_000;

/** Also read again when the cluster is back, the object is another, or a node may have been cordoned. */
export function useControls(object: ObjectRef, { last, error }: Live<ObjectDetails>) {
  const controls = useReply("object_controls", { object }, { fresh: true, pollMs: PAUSE_MS });
  const { refetch } = controls;
  const facts = resourceOf(object) === "nodes" ? last?.data.facts : null;
  const standing = error ? "failed" : last && JSON.stringify([last.data.object.uid, facts]);
  const before = useRef(standing);
  useEffect(() => {
    if (before.current && standing !== before.current && standing !== "failed") refetch();
    before.current = standing;
  }, [standing, refetch]);
  return controls;
}
