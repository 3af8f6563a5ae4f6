import { useEffect, useEffectEvent, useState } from "react";
import { keeper } from "../desktop/keeper";
import { useLoss } from "../desktop/leaving";
import { type AppError, asAppError, type ClusterSpec, call } from "../ipc";
import { editedLabels, formatLabels, labelsOr } from "../lib/labels";
import { isWithin, valueAt, withValue } from "./spec";
import { withSuggestions } from "./suggestions";
import { useForm } from "./useForm";

const keep = keeper();

export const dropDraft = (provider: string) => keep(() => call("create_draft_drop", { provider }));

/** An only account is chosen without the user. */
const isByUser = (edited: ReadonlySet<string>) => [...edited].some((key) => key !== "account");

function lossOf(withheld: string[], hasUnappliedChanges: boolean): string | null {
  if (hasUnappliedChanges) return "Your changes in the wizard have not been applied, and are lost.";
  return withheld.length > 0 ? `The wizard keeps a draft, but without: ${withheld.join(", ")}.` : null;
}

/**
 * A spec that is being filled in, with its provider's pages and the faults last found in it.
 * A new cluster's is kept in the data folder, without its secrets.
 */
export function useDraft(initial: ClusterSpec, isNew: boolean) {
  const [spec, setSpec] = useState(initial);
  const [edited, setEdited] = useState<ReadonlySet<string>>(new Set());
  const [labels, setLabels] = useState(formatLabels(initial.labels ?? {}));
  const [faults, setFaults] = useState<AppError[]>([]);
  const [checks, setChecks] = useState(0);
  const { query: form, pages, isCurrent } = useForm(spec);

  const isSettled = (key: string) => edited.has(key) || valueAt(initial, key) !== undefined;
  const [followed, setFollowed] = useState<unknown>(null);
  if (isCurrent && pages !== followed) {
    setFollowed(pages);
    setSpec(withSuggestions(spec, pages, isSettled));
  }

  const [withheld, setWithheld] = useState<string[]>([]);
  const save = useEffectEvent(() => {
    // Suggestions are left out, so that they go on following the provider's.
    const suggested = pages.flatMap(({ fields }) => fields).filter(({ key }) => !isSettled(key));
    const own = suggested.reduce((rest, { key }) => withValue(rest, key, undefined), spec);
    const saved = { ...own, labels: labelsOr(initial.labels ?? {}, labels) };
    keep(() => call("create_draft_save", { spec: saved }).then(setWithheld));
  });
  // Rust knows from the form which settings it may keep.
  const isKept = isNew && followed !== null;
  useEffect(() => {
    if (isKept && isByUser(edited)) save();
  }, [isKept, edited]);
  useLoss(lossOf(withheld, !isNew && isByUser(edited)));

  function set(key: string, value: unknown) {
    if (key === "labels") setLabels(String(value));
    else setSpec((current) => withValue(current, key, value));
    setEdited((keys) => new Set(keys).add(key));
    setFaults(faults.filter(({ field }) => !isWithin(field, key)));
  }

  /** Asks for every fault, and gives them with the spec that was checked. */
  async function check(): Promise<{ checked: ClusterSpec; found: AppError[] }> {
    const checked = { ...spec, name: spec.name.trim() };
    const found: AppError[] = [];
    try {
      checked.labels = editedLabels(initial.labels ?? {}, labels);
    } catch (cause) {
      found.push(asAppError(cause));
    }
    found.push(...(await call("spec_faults", { spec: checked, is_new: isNew })));
    return { checked, found };
  }

  function showFaults(found: AppError[]) {
    setFaults(found);
    setChecks((count) => count + 1);
  }

  return { spec, labels, faults, checks, form, pages, isCurrent, set, showFaults, check };
}
