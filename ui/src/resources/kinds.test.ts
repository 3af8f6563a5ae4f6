import { expect, test } from "vitest";
import { COMMON_KINDS, kindChoices, searchKinds } from "./kinds";

const served = (name: string, kind: string, ...shortNames: string[]) => ({
  name,
  kind,
  shortNames,
  apiVersion: "v1",
  namespaced: true,
});
const CHOICES = kindChoices([
  served("networkpolicies.networking.k8s.io", "NetworkPolicy", "netpol"),
  served("events.events.k8s.io", "Event", "ev"),
  served("pods", "Pod", "po"),
  served("persistentvolumes", "PersistentVolume", "pv"),
]);
const found = (text: string) => searchKinds(CHOICES, text).map(({ name }) => name);

test("common kinds come first, and none comes twice", () => {
  const others = CHOICES.slice(COMMON_KINDS.length).map(({ title }) => title);
  expect(others).toEqual(["Events", "NetworkPolicies", "PersistentVolumes"]);
});

test("a whole name or a short one beats a common kind that only begins so", () => {
  expect(found("pv")).toEqual(["persistentvolumes", "persistentvolumeclaims"]);
  expect(found("po")).toEqual(["pods", "networkpolicies.networking.k8s.io"]);
  expect(found("ev")).toEqual(["events", "events.events.k8s.io"]);
  expect(found("Config maps")).toEqual(["configmaps"]);
});
