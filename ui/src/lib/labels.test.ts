import { expect, test } from "vitest";
import { editedLabels, formatLabels, parseLabels } from "./labels";

test("labels are read as people type them", () => {
  expect(parseLabels(" env = prod,,team=web shop, gpu, query=a=b,")).toEqual({
    env: "prod",
    team: "web shop",
    gpu: "",
    query: "a=b",
  });
  expect(Object.keys(parseLabels("__proto__=x"))).toEqual(["__proto__"]);
});

test.each(["env=prod team=web", "env=prod, env=test"])("%s is refused, not guessed at", (text) => {
  expect(() => parseLabels(text)).toThrow(expect.objectContaining({ field: "labels" }));
});

test("untouched labels survive even where they could not be typed", () => {
  const labels = { note: "see x=1" };
  expect(editedLabels(labels, formatLabels(labels))).toEqual(labels);
});
