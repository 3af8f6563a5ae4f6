import type { AppError, ObjectRef } from "../ipc";

/** The same for every object that has had this name. */
export const placeOf = ({ cluster, apiVersion, plural, namespace, name }: ObjectRef): string =>
  JSON.stringify([cluster, apiVersion, plural, namespace, name]);

/** As in `shop/web`. */
export const nameOf = ({ namespace, name }: ObjectRef): string => (namespace ? `${namespace}/${name}` : name);

/** As in `pods` or `deployments.apps`. */
export const resourceOf = ({ apiVersion, plural }: ObjectRef): string =>
  [plural, ...apiVersion.split("/").slice(0, -1)].join(".");

export const isSecret = (object: ObjectRef): boolean => resourceOf(object) === "secrets";

/** Dismissing the prompt for a production cluster's name is no failure. */
export const unlessCancelled = (error: AppError | null): AppError | null =>
  error?.code === "cancelled" ? null : error;
