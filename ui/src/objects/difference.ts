export type Change = { from: number; to: number; insert: string };

/** Leads from one text to the other and spares the lines it can, so that a reader keeps their place. */
export function difference(before: string, after: string): Change[] {
  const [old, fresh] = [lines(before), lines(after)];
  const changes: Change[] = [];
  let from = 0;
  // Most refreshes change a few values far apart, such as the version and the status.
  if (old.length === fresh.length) {
    for (const [index, line] of old.entries()) {
      const insert = fresh[index] ?? "";
      if (insert !== line) changes.push({ from, to: from + line.length, insert });
      from += line.length;
    }
    return changes;
  }
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === fresh[start]) start += 1;
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end += 1;
  from = old.slice(0, start).join("").length;
  const middle = (all: string[]) => all.slice(start, all.length - end).join("");
  return [{ from, to: from + middle(old).length, insert: middle(fresh) }];
}

const lines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
