import { expect, test } from "vitest";
import type { Concern, ConcernKind } from "../ipc";
import { foremost, lasted } from "./concerns";

const since = "2026-01-01T00:00:00Z";

function concern(cluster: string, kind: ConcernKind): Concern {
  const link = { to: "cluster" as const, id: cluster };
  return {
    key: `${cluster}/${kind}`,
    kind,
    cluster,
    place: cluster,
    what: "",
    action: "",
    since,
    link,
    muted: false,
  };
}

test("a changed file takes the place of its own cluster's silence, once", () => {
  const all = [
    concern("a", "unreachable"),
    concern("b", "needs-sign-in"),
    concern("c", "pending"),
    concern("b", "source-changed"),
  ];
  expect(foremost(all, 9).map(({ key }) => key)).toEqual(["a/unreachable", "b/source-changed", "c/pending"]);
  expect(foremost(all, 2)).toHaveLength(2);
});

test("an age is short, and never negative", () => {
  const after = (minutes: number) => lasted(since, Date.parse(since) + minutes * 60_000);
  expect([-5, 0.5, 119, 120, 2880].map(after)).toEqual([
    "just now",
    "just now",
    "for 119 min",
    "for 2 h",
    "for 2 days",
  ]);
});
