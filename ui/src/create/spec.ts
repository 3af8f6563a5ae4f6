import type { AppError, ClusterSpec, FormPage, Pool } from "../ipc";

type Tree = Record<string, unknown>;

const asTree = (value: unknown): Tree => (typeof value === "object" && value !== null ? (value as Tree) : {});

/** `key` is a path such as `settings.port`. */
export function valueAt(spec: ClusterSpec | Pool, key: string): unknown {
  return key.split(".").reduce<unknown>((value, part) => asTree(value)[part], spec);
}

/** An undefined value removes the key, so that the provider's default applies. */
export function withValue<Spec extends ClusterSpec | Pool>(spec: Spec, key: string, value: unknown): Spec {
  return put(spec, key.split("."), value) as Spec;
}

function put(tree: Tree, [head = "", ...rest]: string[], value: unknown): Tree {
  const child = rest.length > 0 ? put(asTree(tree[head]), rest, value) : value;
  const { [head]: _, ...others } = tree;
  const empty = child === undefined || (rest.length > 0 && Object.keys(asTree(child)).length === 0);
  return empty ? others : { ...tree, [head]: child };
}

/** Text that is no whole number is kept as typed, so that the provider can say what is wrong with it. */
export function numberOrText(text: string): number | string | undefined {
  const trimmed = text.trim();
  if (trimmed === "") return undefined;
  return /^-?\d{1,15}$/.test(trimmed) && trimmed !== "-0" ? Number(trimmed) : text;
}

/** Whether a fault's field is this key, or a part of it such as `pools.0.hosts`. */
export const isWithin = (field: string | null, key: string): boolean => `${field}.`.startsWith(`${key}.`);

/** Null if no page has that field. */
export function pageOfField(field: string | null, pages: FormPage[]): number | null {
  if (field === "name" || field === "labels" || field === "account") return 0;
  const index = pages.findIndex(({ fields }) => fields.some(({ key }) => isWithin(field, key)));
  return index >= 0 ? index : null;
}

/** The page on which a fault can be mended. One that names no field belongs to the last. */
export function pageOfFault({ field }: AppError, pages: FormPage[]): number {
  return pageOfField(field, pages) ?? Math.max(pages.length - 1, 0);
}
