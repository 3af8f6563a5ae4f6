import { useSyncExternalStore } from "react";
import { type ObjectRef, queryClient, type VaultStatus } from "../ipc";
import { Signal } from "../lib/signal";
import { placeOf } from "./subject";

/** An edit that is not saved. `object` has the uid that it began on, and `base` the text. */
export type Draft = { object: ObjectRef; base: string; text: string };

// In memory only: a draft may hold a Secret's values.
const drafts = new Map<string, Draft>();
const changed = new Signal();

queryClient.getQueryCache().subscribe(({ query }) => {
  if (query.queryKey[0] !== "vault_status" || drafts.size === 0) return;
  if ((query.state.data as VaultStatus | undefined)?.unlocked !== false) return;
  drafts.clear();
  changed.emit();
});

export function keepDraft(draft: Draft): void {
  drafts.set(placeOf(draft.object), draft);
  changed.emit();
}

export function dropDraft(object: ObjectRef): void {
  if (drafts.delete(placeOf(object))) changed.emit();
}

/** An edit that changed nothing is not worth coming back to. */
export function dropUntouchedDraft(object: ObjectRef): void {
  const draft = drafts.get(placeOf(object));
  if (draft?.text === draft?.base) dropDraft(object);
}

/** The objects whose edits locking the vault would lose. */
export const unsavedObjects = (): ObjectRef[] =>
  [...drafts.values()].filter(({ base, text }) => text !== base).map(({ object }) => object);

export const useUnsavedCount = (): number =>
  useSyncExternalStore(changed.subscribe, () => unsavedObjects().length);

export function useDraft(object: ObjectRef): Draft | undefined {
  return useSyncExternalStore(changed.subscribe, () => drafts.get(placeOf(object)));
}

export type DraftState = "none" | "untouched" | "changed";

/** Unlike `useDraft`, this does not redraw at every key. */
export function useDraftState(object: ObjectRef): DraftState {
  return useSyncExternalStore(changed.subscribe, () => {
    const draft = drafts.get(placeOf(object));
    if (!draft) return "none";
    return draft.text === draft.base ? "untouched" : "changed";
  });
}
