import type { Kind } from "../ipc";

export type KindChoice = Pick<Kind, "name" | "kind" | "namespaced" | "shortNames"> & { title: string };

const pluralOf = (name: string): string => name.split(".")[0] ?? name;

export const groupOf = (name: string): string => name.split(".").slice(1).join(".");

function common(name: string, kind: string, short: string, namespaced = true): KindChoice {
  return choiceOf({ name, kind, namespaced, shortNames: short ? [short] : [] });
}

/** Offered first, and before the cluster has said what it serves. */
export const COMMON_KINDS = [
  common("pods", "Pod", "po"),
  common("deployments.apps", "Deployment", "deploy"),
  common("statefulsets.apps", "StatefulSet", "sts"),
  common("daemonsets.apps", "DaemonSet", "ds"),
  common("services", "Service", "svc"),
  common("nodes", "Node", "no", false),
  common("events", "Event", "ev"),
  common("jobs.batch", "Job", ""),
  common("cronjobs.batch", "CronJob", "cj"),
  common("ingresses.networking.k8s.io", "Ingress", "ing"),
  common("configmaps", "ConfigMap", "cm"),
  common("secrets", "Secret", ""),
  common("persistentvolumeclaims", "PersistentVolumeClaim", "pvc"),
  common("namespaces", "Namespace", "ns", false),
];

/** The title is the plural with the Kind's capitals, as in "NetworkPolicies". */
function choiceOf({ name, kind, namespaced, shortNames }: Omit<KindChoice, "title">): KindChoice {
  const letters = [...pluralOf(name)];
  const title = letters.map((letter, at) => (kind[at]?.toLowerCase() === letter ? kind[at] : letter));
  return { name, kind, namespaced, shortNames, title: title.join("") };
}

/** The common kinds, then the others that any of the clusters serves, by title. */
export function kindChoices(served: Kind[]): KindChoice[] {
  const others = new Map(served.map((kind) => [kind.name, kind]));
  for (const { name } of COMMON_KINDS) others.delete(name);
  const sorted = [...others.values()].map(choiceOf).sort((a, b) => a.title.localeCompare(b.title));
  return [...COMMON_KINDS, ...sorted];
}

const namesOf = ({ name, kind, shortNames }: KindChoice): string[] => [
  name,
  pluralOf(name),
  kind.toLowerCase(),
  ...shortNames,
];

/** The kind that kubectl would take this word for. */
export function kindNamed(choices: KindChoice[], word: string): KindChoice | undefined {
  const wanted = word.trim().toLowerCase();
  return choices.find((choice) => namesOf(choice).includes(wanted));
}

/** Whole names come before beginnings, and those before parts. */
export function searchKinds(choices: KindChoice[], text: string): KindChoice[] {
  const wanted = text.toLowerCase().replaceAll(" ", "");
  const tests = [
    (name: string) => name === wanted,
    (name: string) => name.startsWith(wanted),
    (name: string) => name.includes(wanted),
  ];
  return [...new Set(tests.flatMap((test) => choices.filter((choice) => namesOf(choice).some(test))))];
}
