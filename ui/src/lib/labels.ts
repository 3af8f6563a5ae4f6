import { type ClusterDetails, invalid } from "../ipc";

export type Labels = ClusterDetails["labels"];

export const labelTerms = (labels: Labels): string[] =>
  Object.entries(labels).map(([key, value]) => (value ? `${key}=${value}` : key));

export const formatLabels = (labels: Labels): string => labelTerms(labels).join(", ");

/** Reads `env=prod, team=web`. Throws an `AppError`; Rust checks the keys and values themselves. */
export function parseLabels(text: string): Labels {
  const labels = new Map<string, string>();
  for (const term of text.split(",").filter((part) => part.trim())) {
    const [head = "", ...rest] = term.split("=");
    const key = head.trim();
    const value = rest.join("=").trim();
    if (/\s\S+=/.test(value)) {
      throw invalid("labels", `"${term.trim()}" looks like several labels.`, "Put commas between them.");
    }
    if (labels.has(key) && labels.get(key) !== value) {
      throw invalid("labels", `The label "${key}" is given twice.`, "Keep one of them.");
    }
    labels.set(key, value);
  }
  return Object.fromEntries(labels);
}

/** Labels as they stood, unless their text was edited: Rust takes some values that cannot be typed here. */
export function editedLabels(original: Labels, text: string): Labels {
  return text === formatLabels(original) ? original : parseLabels(text);
}

/** As `editedLabels`, but text that cannot be read yet gives the labels as they stood. */
export function labelsOr(original: Labels, text: string): Labels {
  try {
    return editedLabels(original, text);
  } catch {
    return original;
  }
}
