import { useSyncExternalStore } from "react";
import type { ClusterId, ClusterSpec, CredentialUser, Import, ObjectRef, OperationId } from "../ipc";
import { Signal } from "../lib/signal";

export type ClusterTab = "overview" | "resources" | "machines" | "cloud" | "namespaces" | "settings";

/** What a table of resources starts with. `object` opens that one's details beside it. */
export type ResourceView = {
  kind?: string;
  namespace?: string;
  labels?: string;
  text?: string;
  object?: ObjectRef;
};

export type Route =
  | { screen: "fleet" }
  | {
      screen: "connect";
      imported?: Import;
      source?: "paste" | "cluster";
      replace?: CredentialUser;
      cloud?: { account: string; found: string };
    }
  | {
      screen: "create";
      retry?: ClusterSpec;
      edit?: { id: ClusterId; spec: ClusterSpec; startAt?: string; from?: ClusterTab };
      operation?: OperationId;
      /** The steps that led to the operation, which stay above its progress. */
      steps?: { pages: { title: string }[]; isEdit: boolean };
    }
  | { screen: "cluster"; id: ClusterId; tab?: ClusterTab; view?: ResourceView }
  | { screen: "resources"; view?: ResourceView }
  | { screen: "attention" }
  | { screen: "forwards" }
  | { screen: "operations"; id?: OperationId }
  | { screen: "accounts"; name?: string; found?: string }
  | { screen: "vault" };

const changed = new Signal();
let current: Route = { screen: "fleet" };

export function navigate(route: Route): void {
  current = route;
  changed.emit();
}

/** Opens an object's details, beside the table of its kind. */
export function showObject(object: ObjectRef): void {
  const group = object.apiVersion.split("/").slice(0, -1);
  const view = {
    kind: [object.plural, ...group].join("."),
    namespace: object.namespace ?? undefined,
    object,
  };
  navigate({ screen: "cluster", id: object.cluster, tab: "resources", view });
}

/** `visit` differs for each navigation, also to the same screen. */
export function useRoute(): { route: Route; visit: number } {
  const visit = useSyncExternalStore(changed.subscribe, changed.version);
  return { route: current, visit };
}

/** For work that ends in a navigation: it is left out if the user has gone elsewhere meanwhile. */
export function navigateLater(): (route: Route) => void {
  const from = current;
  return (route) => {
    if (current === from) navigate(route);
  };
}
