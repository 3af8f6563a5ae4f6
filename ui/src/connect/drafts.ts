import type { Candidate, ImportTarget } from "../ipc";
import { editedLabels, formatLabels, type Labels } from "../lib/labels";

/** What the user has typed for one context. */
export type Draft = {
  name: string;
  alias: string;
  labels: string;
  /** Add it as a cluster of its own, although it was imported before. */
  separate: boolean;
};

export function draftOf({ suggested }: Candidate): Draft {
  return {
    name: suggested.name,
    alias: suggested.alias ?? "",
    labels: formatLabels(suggested.labels),
    separate: false,
  };
}

/** A context's own labels win over the shared ones. Throws an `AppError` for labels that cannot be read. */
export function targetOfDraft(
  { existing, suggested }: Candidate,
  draft: Draft,
  shared: Labels,
): ImportTarget {
  if (existing && !draft.separate) return { kind: "replace", id: existing.id };
  const labels = { ...shared, ...editedLabels(suggested.labels, draft.labels) };
  return { kind: "new", details: { ...suggested, name: draft.name, alias: draft.alias || null, labels } };
}
