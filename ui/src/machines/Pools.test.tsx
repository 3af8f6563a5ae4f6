import { QueryClientProvider } from "@tanstack/react-query";
import { render, screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { type Cluster, queryClient } from "../ipc";
import { Pools } from "./Pools";

const replies = vi.hoisted(
  (): Record<string, unknown> => ({
    cluster_nodes: null,
    operation_list: [],
    provider_list: [{ id: "cloud", isManaged: false }],
  }),
);
vi.mock("../ipc/call", async (original) => ({
  ...(await original<object>()),
  call: async (command: string) => replies[command],
}));

function group(name: string, isStray: boolean, machines: string[]) {
  const instance = (each: string) => ({ id: each, name: each, state: "running", node: { kind: "unknown" } });
  return { name, isStray, min: null, target: null, max: null, instances: machines.map(instance) };
}

test("a stray with a pool machine's name is offered none of that machine's actions", async () => {
  const deletion = (name: string) => ({
    id: `delete/${name}`,
    title: "Delete",
    target: { kind: "machine", name },
  });
  replies.cluster_cloud = {
    groups: [group("workers", false, ["w-1"]), group("strays", true, ["w-1", "odd"])],
  };
  replies.cluster_inventory = { machines: [{ name: "w-1" }], actions: ["w-1", "odd"].map(deletion) };
  const cluster = { id: "a", provider: "cloud", cloud: {}, status: null } as Cluster;
  render(
    <QueryClientProvider client={queryClient}>
      <Pools cluster={cluster} spec={{ name: "demo", provider: "cloud" }} />
    </QueryClientProvider>,
  );
  await screen.findByRole("button", { name: "More for odd" }, { timeout: 20_000 });
  const menus = (name: string) =>
    within(screen.getByRole("table", { name: `Machines of ${name}` }))
      .getAllByRole("button")
      .map(({ title }) => title);
  expect(menus("strays")).toEqual(["More for odd"]);
  expect(menus("workers")).toEqual(["More for w-1"]);
});
