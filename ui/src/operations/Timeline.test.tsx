import { QueryClientProvider } from "@tanstack/react-query";
import { cleanup, render, screen } from "@testing-library/react";
import { afterEach, expect, test } from "vitest";
import { type Operation, type OperationState, queryClient, type StepReport } from "../ipc";
import { Timeline } from "./Timeline";

afterEach(cleanup);

function show(state: OperationState, step: Partial<StepReport>) {
  const steps = [{ id: "download", title: "Download", state: "running", attempts: 1, error: null, ...step }];
  render(
    <QueryClientProvider client={queryClient}>
      <Timeline operation={{ state, steps, error: null } as Operation} />
    </QueryClientProvider>,
  );
}

test("a download shows how far it is", () => {
  show("running", { progress: { done: 15 * 2 ** 20, total: 60 * 2 ** 20 } });
  const bar = screen.getByRole("progressbar");
  expect(bar.textContent).toBe("15 MiB of 60 MiB");
  expect(bar.querySelector<HTMLElement>(".bar > span")?.style.width).toBe("25%");
});

test("a download of unknown size claims no share", () => {
  show("running", { progress: { done: 2048, total: null } });
  expect(screen.getByRole("progressbar").textContent).toBe("2 KiB");
  expect(document.querySelector(".bar")).toBeNull();
});

test("an interrupted operation asks nothing any more", () => {
  show("interrupted", { state: "waiting", question: { text: "Go on?", agree: "Yes", foreseen: false } });
  expect(screen.queryByRole("button")).toBeNull();
  expect(screen.getByRole("listitem").textContent).toContain("Stopped midway");
});
