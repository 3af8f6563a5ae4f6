import { fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Freshness, TableSource } from "../ipc";
import { TableFeed } from "./feed";
import { Troubles } from "./Sources";

test("many troubled clusters take one notice, which unfolds to the age and cause of each", () => {
  const error = {
    code: "timed-out",
    message: "It is silent.",
    action: "Check the VPN.",
    field: null,
  } as const;
  const since = new Date(Date.now() - 5 * 60_000).toISOString();
  const states: Freshness[] = [
    { state: "live" },
    { state: "stale", since, error },
    { state: "failed", error },
  ];
  const sources = Array.from({ length: 10 }, () => states)
    .flat()
    .map((freshness, at): TableSource => ({ cluster: `id-${at}`, name: `shop-${at}`, freshness }));
  const feed = new TableFeed({ clusters: [], kind: "pods", namespace: null });
  const slice = { revision: 1, columns: [], offset: 0, rows: [], matching: 0, total: 0, sources };
  render(<Troubles table={{ ...feed.reading, slice, feed, busy: false }} />);
  expect(screen.getByRole("status").textContent).toContain("The rows of 20 clusters are stale or missing");

  fireEvent.click(screen.getByText("Show which"));
  const lines = screen.getAllByRole("listitem").map(({ textContent }) => textContent);
  expect(lines).toHaveLength(20);
  expect(lines.slice(0, 2)).toEqual([
    "The rows of shop-1 are stale: last live 5 min ago. It is silent. Check the VPN.",
    "No rows from shop-2. It is silent. Check the VPN.",
  ]);
});
