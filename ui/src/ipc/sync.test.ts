import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { refresher } from "./sync";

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
