import { expect, test } from "vitest";
import type { ClusterStatus, Usage } from "../ipc";
import { loadOf, staleSince } from "./status";

const usage = (known: Partial<Usage>): Usage => ({
  capacity: null,
  allocatable: null,
  requested: null,
  used: null,
  ...known,
});

test("a load is by use where that is measured, else by requests", () => {
  const figures = { allocatable: 4000, requested: 1000 };
  expect(loadOf("cpuMillis", usage(figures), [])).toMatchObject({ basis: "requested", share: 0.25 });
  expect(loadOf("cpuMillis", usage({ ...figures, used: 0 }), [])).toMatchObject({ basis: "used", share: 0 });
});

test("what is unknown, not allowed or absent is never a share of zero", () => {
  expect(loadOf("cpuMillis", usage({}), [])).toBe("Unknown");
  expect(loadOf("cpuMillis", usage({ requested: 5 }), ["nodes"])).toBe("Not allowed");
  expect(loadOf("cpuMillis", usage({ allocatable: 5 }), ["pods"])).toBe("Not allowed");
  expect(loadOf("cpuMillis", usage({ allocatable: 5 }), ["metrics"])).toBe("Unknown");
  expect(loadOf("gpus", usage({ allocatable: 0, requested: 0 }), [])).toBe("None");
});

test("figures are stale once the cluster is silent or has not been checked for minutes", () => {
  const [observedAt, checkedAt] = ["2030-01-01T09:00:00Z", "2030-01-01T10:00:00Z"];
  const status = (health: string) => ({ health, observedAt, checkedAt }) as ClusterStatus;
  const soon = Date.parse(checkedAt) + 60_000;
  expect(staleSince(status("healthy"), soon)).toBeNull();
  expect(staleSince(status("healthy"), soon + 600_000)).toBe(checkedAt);
  expect(staleSince(status("unreachable"), soon)).toBe(observedAt);
});
