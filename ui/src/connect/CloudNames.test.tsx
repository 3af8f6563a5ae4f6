import { QueryClientProvider } from "@tanstack/react-query";
import { fireEvent, render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { type FoundCluster, invalid, queryClient } from "../ipc";
import { CloudNames } from "./CloudNames";

const asked = vi.hoisted((): string[] => []);
vi.mock("../ipc/call", async (original) => ({
  ...(await original<object>()),
  call: async (_: string, { found, name }: { found: string; name: string }) => {
    asked.push(`${found} as ${name}`);
    if (name === "taken") throw invalid("name", "That name is taken.", "Choose another.");
    return { id: found, name };
  },
}));

test("one cluster's failure stops no other, and only that one is tried again", async () => {
  const chosen = [
    { id: "a", name: "taken" },
    { id: "b", name: "Team_Shop" },
  ] as FoundCluster[];
  render(
    <QueryClientProvider client={queryClient}>
      <CloudNames account="main" chosen={chosen} shown onBack={() => {}} />
    </QueryClientProvider>,
  );
  fireEvent.click(screen.getByText("Connect 2 clusters"));
  await screen.findByText(/That name is taken/);
  fireEvent.change(screen.getByLabelText("Name for taken"), { target: { value: "free" } });
  await vi.waitFor(() =>
    expect(screen.getByText("Connect 1 cluster").getAttribute("aria-disabled")).toBeNull(),
  );
  fireEvent.click(screen.getByText("Connect 1 cluster"));
  await vi.waitFor(() => expect(asked).toEqual(["a as taken", "b as team-shop", "a as free"]));
});
