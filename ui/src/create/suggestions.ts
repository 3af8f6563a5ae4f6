import type { ClusterSpec, Field, FormPage } from "../ipc";
import { valueAt, withValue } from "./spec";

/** What the wizard writes into a spec for a field that the user has left alone. */
export function suggestionOf({ control, required, default: fallback }: Field): unknown {
  if (control.kind === "machine-pools") return control.suggested.length > 0 ? control.suggested : undefined;
  return required ? (fallback ?? undefined) : undefined;
}

/**
 * Fields that are not settled follow the provider's suggestions, so that another location brings
 * machine types that it has. Gives the same object if nothing changes.
 */
export function withSuggestions(
  spec: ClusterSpec,
  pages: FormPage[],
  isSettled: (key: string) => boolean,
): ClusterSpec {
  return pages
    .flatMap(({ fields }) => fields)
    .reduce((current, field) => {
      const suggestion = suggestionOf(field);
      if (suggestion === undefined || isSettled(field.key)) return current;
      const isThere = JSON.stringify(valueAt(current, field.key)) === JSON.stringify(suggestion);
      return isThere ? current : withValue(current, field.key, suggestion);
    }, spec);
}
