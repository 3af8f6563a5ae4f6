import { expect, test } from "vitest";
import type { Instance, Node, NodeMatch } from "../ipc";
import { liveNode } from "./instances";

const instance = (node: NodeMatch) => ({ name: "w-1", node }) as Instance;
const found = (name: string, ready: boolean): NodeMatch => ({ kind: "found", name, ready });
const nodes = (name: string, ready: boolean) => [{ name, ready }] as Node[];

test("watched Nodes overrule what was true when the cloud was read", () => {
  expect(liveNode(instance({ kind: "missing" }), nodes("w-1", true))).toEqual(found("w-1", true));
  expect(liveNode(instance(found("ip-10", true)), nodes("ip-10", false))).toEqual(found("ip-10", false));
  expect(liveNode(instance(found("w-1", true)), [])).toEqual({ kind: "missing" });
});

test("a silent cluster's Nodes are unknown, not ready or missing", () => {
  expect(liveNode(instance(found("w-1", true)), null)).toEqual({ kind: "unknown" });
  expect(liveNode(instance(found("w-1", true)), undefined)).toEqual(found("w-1", true));
});
