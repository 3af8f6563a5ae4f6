/** Splits off the lines that end a message and start with "- ". */
export function splitList(message: string): [lead: string, items: string[]] {
  const lines = message.split("\n");
  let start = lines.length;
  while (start > 1 && lines[start - 1]?.startsWith("- ")) start -= 1;
  return [lines.slice(0, start).join("\n"), lines.slice(start).map((line) => line.slice(2))];
}
