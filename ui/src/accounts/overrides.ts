import type { Field } from "../ipc";

/** Fewer take less room than the button that would hide them saves. */
const WORTH_FOLDING = 4;

/** Splits off the optional text fields at the end, such as a cloud's own addresses. */
export function splitOverrides(fields: Field[]): [usual: Field[], overrides: Field[]] {
  const start = fields.findLastIndex(({ required, control }) => required || control.kind !== "text") + 1;
  return fields.length - start < WORTH_FOLDING ? [fields, []] : [fields.slice(0, start), fields.slice(start)];
}
