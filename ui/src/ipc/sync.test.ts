import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import type { Operation } from "./generated";
import { followOperations, refresher } from "./sync";

/** A query on screen whose replies are read when asked for, and arrive when the test says. */
function watched() {
  const client = new QueryClient();
  const rust = { value: "old", replies: [] as Array<() => void> };
  const queryFn = () => {
    const read = rust.value;
    return new Promise((resolve) => rust.replies.push(() => resolve(read)));
  };
  new QueryObserver(client, { queryKey: ["list"], queryFn }).subscribe(() => {});
  return { client, rust, refresh: refresher(client) };
}

test("a burst of changes during a slow fetch costs one more fetch, and ends on the newest state", async () => {
  const { client, rust, refresh } = watched();
  rust.value = "new";
  const rounds = Array.from({ length: 50 }, () => refresh(["list"]));
  rust.replies[0]?.();
  await vi.waitFor(() => expect(rust.replies).toHaveLength(2), 20_000);
  rust.replies[1]?.();
  await Promise.all(rounds);
  expect(client.getQueryData(["list"])).toBe("new");
  expect(rust.replies).toHaveLength(2);
});

test("a single change during the first fetch is not lost", async () => {
  const { client, rust, refresh } = watched();
  rust.value = "new";
  const round = refresh(["list"]);
  rust.replies[0]?.();
  await vi.waitFor(() => expect(rust.replies).toHaveLength(2), 20_000);
  rust.replies[1]?.();
  await round;
  expect(client.getQueryData(["list"])).toBe("new");
});

test("a cloud is asked again once for each operation that comes to rest, and for nothing else", () => {
  const client = new QueryClient();
  const asked: string[] = [];
  followOperations(client, (queryKey) => asked.push(JSON.stringify(queryKey)));
  const list = (...operations: Array<Partial<Operation>>) => {
    asked.length = 0;
    client.setQueryData(["operation_list", {}], operations);
    return asked.filter((key) => key.includes("cluster_cloud"));
  };
  const old = { id: "1", clusterId: "a", state: "succeeded", finishedAt: "t1" } as const;
  const running = { id: "2", clusterId: "b", state: "running", finishedAt: null } as const;
  const failed = { ...running, state: "failed", finishedAt: "t2" } as const;
  const ofB = ['["cluster_cloud",{"id":"b"}]'];

  expect(list(old)).toEqual([]);
  expect(list(running, old)).toEqual([]);
  expect(list({ ...running, title: "a step further" }, old)).toEqual([]);
  expect(list(failed, old)).toEqual(ofB);
  expect(list({ ...failed, title: "renamed" }, old)).toEqual([]);
  // Retried, and failed again, between two readings.
  expect(list({ ...failed, finishedAt: "t3" }, old)).toEqual(ofB);
});
