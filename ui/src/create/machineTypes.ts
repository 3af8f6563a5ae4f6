import type { MachineType } from "../ipc";
import { count, formatNumber } from "../lib/format";

export type TypeOrder = {
  by: "name" | "cores" | "memoryGb" | "diskGb" | "detail" | "monthly";
  rising: boolean;
};

export const formatGb = (size: number): string => `${Number.isInteger(size) ? formatNumber(size) : size} GB`;

export const describeType = ({ cores, memoryGb, diskGb, detail }: MachineType): string =>
  [count(cores, "core"), formatGb(memoryGb), diskGb > 0 && `${formatGb(diskGb)} disk`, detail]
    .filter(Boolean)
    .join(" · ");

export const hasPrices = (types: MachineType[]): boolean => types.some(({ monthly }) => monthly);

const NATURAL = new Intl.Collator("en", { numeric: true });

function compare(a: MachineType, b: MachineType, by: TypeOrder["by"]): number {
  if (by === "name" || by === "detail") return NATURAL.compare(a[by], b[by]);
  return by === "monthly" ? Number(a.monthly?.amount ?? 0) - Number(b.monthly?.amount ?? 0) : a[by] - b[by];
}

/** Those that have every word. What cannot be ordered comes last, and no price is never the lowest. */
export function arrangeTypes(types: MachineType[], text: string, { by, rising }: TypeOrder): MachineType[] {
  const words = text.toLowerCase().split(" ").filter(Boolean);
  const rank = (type: MachineType) => (type.unavailable ? 2 : by === "monthly" && !type.monthly ? 1 : 0);
  return types
    .filter(({ name, detail }) => words.every((word) => `${name} ${detail}`.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b) || compare(a, b, by) * (rising ? 1 : -1) || compare(a, b, "monthly"));
}
