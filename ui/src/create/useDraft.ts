import { useState } from "react";
import { type AppError, asAppError, type ClusterSpec, call, type FormPage, useReply } from "../ipc";
import { useDebounced } from "../lib/hooks";
import { editedLabels, formatLabels } from "../lib/labels";
import { isWithin, withValue } from "./spec";

/** A spec that is being filled in, with its provider's pages and the faults last found in it. */
export function useDraft(initial: ClusterSpec, isNew: boolean) {
  const [spec, setSpec] = useState(initial);
  const [labels, setLabels] = useState(formatLabels(initial.labels ?? {}));
  const [faults, setFaults] = useState<AppError[]>([]);
  const [checks, setChecks] = useState(0);
  // Choices can depend on earlier answers, so the pages are asked for again once typing pauses.
  const form = useReply("provider_form", { spec: useDebounced(spec, 400) }, { keepPrevious: true });
  const pages: FormPage[] = form.data?.length ? form.data : [{ title: "Cluster", fields: [] }];

  function set(key: string, value: unknown) {
    if (key === "labels") setLabels(String(value));
    else setSpec((current) => withValue(current, key, value));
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

  return { spec, labels, faults, checks, form, pages, set, showFaults, check };
}
