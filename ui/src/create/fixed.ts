import type { Field } from "../ipc";

/** A provider marks a field as fixed by saying so in its help, so the lock and its reason never part. */
export const isFixed = ({ help }: Field): boolean => help?.includes("cannot be changed later") ?? false;
