import { expect, test } from "vitest";
import { difference } from "./difference";

test("the changes lead from any text to any other", () => {
  let seed = 9;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const text = () => Array.from({ length: below(9) }, () => ["a", "b", "\n", "\n"][below(4)]).join("");
  for (let round = 0; round < 2000; round += 1) {
    const [before, after] = [text(), text()];
    const changed = difference(before, after).reduceRight(
      (sum, { from, to, insert }) => sum.slice(0, from) + insert + sum.slice(to),
      before,
    );
    expect(changed).toBe(after);
  }
});

test("lines that stay are not touched", () => {
  expect(difference("a\nb\nc\n", "a\nb\nc\n")).toEqual([]);
  expect(difference("a\nb\nc\n", "x\nb\ny\n").map(({ insert }) => insert)).toEqual(["x\n", "y\n"]);
  expect(difference("a\nc\n", "a\nb\nc\n")).toEqual([{ from: 2, to: 2, insert: "b\n" }]);
});
