import { QueryClientProvider } from "@tanstack/react-query";
import { cleanup, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { DestroyDialog } from "../cluster/DestroyDialog";
import { type Cluster, queryClient } from "../ipc";

const rust = vi.hoisted(() => ({ removes: [] as unknown[] }));
const billed = vi.hoisted(() => (name: string) => ({
  kind: "thing",
  id: name,
  name,
  billed: true,
  holdsData: false,
}));
vi.mock("../ipc/call", async (original) => ({
  ...(await original<object>()),
  call: async (command: string, args: { delete_volumes?: boolean }) => {
    if (command === "provider_list") return [{ id: "managed", isManaged: true }];
    if (command === "cluster_cloud") return { resources: [] };
    if (command !== "cluster_destroy_plan") return [];
    return args.delete_volumes
      ? { removes: [], keeps: [], notes: ["It is no longer listed."] }
      : { removes: rust.removes, keeps: [billed("balancer")], notes: [] };
  },
}));

const PATIENT = { timeout: 20_000 };

async function open(removes: unknown[]) {
  rust.removes = removes;
  render(
    <QueryClientProvider client={queryClient}>
      <DestroyDialog cluster={{ id: "a", name: "shop", provider: "managed" } as Cluster} onClose={() => {}} />
    </QueryClientProvider>,
  );
  await screen.findByText("balancer", {}, PATIENT);
}

afterEach(() => {
  cleanup();
  queryClient.clear();
});

test("a managed cluster that is gone can be ended though what it left holds no data", async () => {
  await open([]);
  fireEvent.click(await screen.findByLabelText(/stop listing it/, {}, PATIENT));
  await screen.findByText("It is no longer listed.", {}, PATIENT);
  expect(screen.getByLabelText<HTMLInputElement>(/stop listing it/).checked).toBe(true);
});

test("one that still exists is not offered that", async () => {
  await open([billed("cluster")]);
  expect(screen.queryByRole("checkbox")).toBeNull();
});
