import { expect, test } from "vitest";
import type { Operation } from "../ipc";
import { firstCloudCreate } from "./BackupOffer";

/** Each is "kind cluster provider state", oldest first. */
function offeredFor(...history: string[]) {
  const operations = history.reverse().map((line) => {
    const [kind, clusterId, provider, state = "succeeded"] = line.split(" ");
    return { kind, clusterId, state, spec: { provider } } as Operation;
  });
  return firstCloudCreate(operations, ["cloud"])?.clusterId;
}

test("a backup is offered for the first cluster that stands at a cloud", () => {
  expect(offeredFor("create a local", "create b cloud failed")).toBeUndefined();
  expect(offeredFor("create a local", "create b cloud", "create c cloud")).toBe("b");
  expect(offeredFor("create b cloud", "destroy b cloud", "create c cloud")).toBe("c");
});
