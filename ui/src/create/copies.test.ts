import { expect, test, vi } from "vitest";
import { type ClusterSpec, invalid } from "../ipc";
import { reviewCopies, startCopies } from "./copies";

const applied = vi.hoisted(() => [] as string[]);
vi.mock("../ipc/call", async (original) => ({
  ...(await original<object>()),
  call: async (command: string, { spec: { name } }: { spec: ClusterSpec }) => {
    if (command === "spec_faults")
      return name === "taken" ? [invalid("name", "It is taken.", "Rename it.")] : [];
    if (command === "spec_review") return { yaml: name };
    if (name === "refused") throw invalid("pools", "No room.", "Wait.");
    applied.push(name);
  },
}));

const named = (name: string): ClusterSpec => ({ name, provider: "cloud" });

test("each name is reviewed once, the original first, and a fault stays with its name", async () => {
  const copies = await reviewCopies(named("a"), ["taken", "b", "a", "b"]);
  const said = copies.map((copy) => ("fault" in copy ? copy.fault.message : copy.review.yaml));
  expect(said).toEqual(["a", "It is taken.", "b"]);
});

test("a name taken meanwhile is never applied, and no refusal stops the others", async () => {
  const refused = await startCopies(["taken", "refused", "a", "b"].map(named));
  expect(refused.map(({ spec }) => spec.name)).toEqual(["taken", "refused"]);
  expect(applied).toEqual(["a", "b"]);
});
