import type { ReactNode } from "react";

const MOST_MARKS = 100;

/** The text, with each occurrence of `search` marked, in any case. */
export function LogText({ text, search }: { text: string; search: string }) {
  if (!search) return text;
  const pattern = new RegExp(search.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
  const parts: ReactNode[] = [];
  let done = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    parts.push(text.slice(done, index), <mark key={index}>{found}</mark>);
    done = index + found.length;
    if (parts.length >= 2 * MOST_MARKS) break;
  }
  return [...parts, text.slice(done)];
}
