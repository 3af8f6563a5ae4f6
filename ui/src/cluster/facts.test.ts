import { expect, test } from "vitest";
import { reportedFacts } from "./facts";

const facts = { "API address": "192.0.2.7:6443", Network: "shop" };

test("the address is not repeated", () => {
  expect(reportedFacts(facts, "https://192.0.2.7:6443")).toEqual([["Network", "shop"]]);
});

test("an address that the kubeconfig does not use keeps a line", () => {
  expect(reportedFacts(facts, "https://127.0.0.1:16443")[0]).toEqual(["Its own address", "192.0.2.7:6443"]);
});
