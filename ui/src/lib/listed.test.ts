import { expect, test } from "vitest";
import { splitList } from "./listed";

test("only a list at a message's end is split off", () => {
  expect(splitList("It may not:\n- create a\n- delete b")).toEqual(["It may not:", ["create a", "delete b"]]);
  for (const plain of ["", "- alone", "The log ends:\n- starting\nfailed"]) {
    expect(splitList(plain)).toEqual([plain, []]);
  }
});
