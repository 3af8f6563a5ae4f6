import { QueryClientProvider } from "@tanstack/react-query";
import { act, cleanup, fireEvent, render, screen, within } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type ClusterSpec, type Field, type FormPage, invalid, type ProviderInfo, queryClient } from "../ipc";
import { Wizard } from "./Wizard";

type Request = { command: string; args: { spec: ClusterSpec } };

const rust = vi.hoisted(() => ({ requests: [] as Request[], answer: (_: Request): unknown => null }));
vi.mock("../ipc/call", async (original) => ({
  ...(await original<object>()),
  call: async (command: string, args: Request["args"]) => {
    rust.requests.push({ command, args });
    return rust.answer({ command, args });
  },
}));

const field = (
  key: string,
  label: string,
  control: Field["control"],
  fallback: string | null = null,
): Field => ({
  key,
  label,
  control,
  help: null,
  required: fallback !== null,
  default: fallback,
});

function form({ location = "north" }: ClusterSpec): FormPage[] {
  const choices = ["north", "south"].map((value) => ({ value, label: value, detail: null }));
  const suggested = [{ name: "all", role: "worker" as const, count: 3, machineType: `${location}-small` }];
  const fields = [field("settings.userData", "User data", { kind: "lines", placeholder: null })];
  const place = field("location", "Location", { kind: "choice", choices }, "north");
  return [
    { title: "Place", fields: [{ ...place, help: "It cannot be changed later." }] },
    {
      title: "Pools",
      fields: [
        field("pools", "Pools", { kind: "machine-pools", types: [], fields, workersOnly: false, suggested }),
      ],
    },
    { title: "Access", fields: [field("settings.ranges", "Ranges", { kind: "list", placeholder: null })] },
  ];
}

const PROVIDER = { id: "cloud", isCloud: true, accountFields: [], caveats: [] } as unknown as ProviderInfo;
const sent = (command: string) =>
  rust.requests.filter((each) => each.command === command).map(({ args }) => args.spec);
const type = (label: string, value: string) =>
  fireEvent.change(screen.getByLabelText(label), { target: { value } });

/** In turns, because an answer starts the next timer only once it has been drawn. */
async function pause() {
  for (let turn = 0; turn < 4; turn += 1) await act(() => vi.advanceTimersByTimeAsync(400));
}

async function press(name: string) {
  fireEvent.click(screen.getByRole("button", { name }));
  await pause();
}

beforeEach(async () => {
  vi.useFakeTimers();
  Element.prototype.scrollIntoView = () => {};
  rust.requests = [];
  rust.answer = ({ command, args }) => {
    if (command === "provider_form") return form(args.spec);
    if (command === "spec_estimate") return { items: [], monthly: null, note: "" };
    if (command === "spec_review")
      throw invalid("pools.0.settings.userData", "It is too long.", "Shorten it.");
    return [];
  };
  const initial = { name: "demo", provider: "cloud", account: "main" };
  render(
    <QueryClientProvider client={queryClient}>
      <Wizard provider={PROVIDER} initial={initial} purpose="create" shown onLeave={() => {}} />
    </QueryClientProvider>,
  );
  await pause();
});

afterEach(() => {
  cleanup();
  queryClient.clear();
  vi.useRealTimers();
});

test("suggestions are written into the draft, and follow the location until the user edits them", async () => {
  expect(sent("spec_estimate").at(-1)).toMatchObject({
    location: "north",
    pools: [{ machineType: "north-small" }],
  });
  type("Location", "south");
  await pause();
  await press("Continue");
  type("Machines", "5");
  await press("Back");
  type("Location", "north");
  await pause();
  await press("Continue");
  expect(sent("spec_faults").at(-1)).toMatchObject({
    location: "north",
    pools: [{ count: 5, machineType: "south-small" }],
  });
});

test("typing a name asks no cloud, and a burst of digits asks for one price", async () => {
  rust.requests = [];
  type("Name", "shop");
  await pause();
  expect(rust.requests.map(({ command }) => command)).toEqual(["create_draft_save"]);
  await press("Continue");
  for (const count of ["1", "12", "120"]) type("Machines", count);
  await pause();
  expect(sent("provider_form")).toEqual([]);
  expect(sent("spec_estimate").map(({ pools }) => pools?.[0]?.count)).toEqual([120]);
});

test("an unknown price is not shown as a figure", () => {
  expect(screen.getByRole("status", { name: "Price" }).textContent).toBe("Price not available");
});

test("a fault that only planning finds opens its field, and nothing typed is lost", async () => {
  await press("Continue");
  await press("Continue");
  type("Ranges", "10.0.0.0/8  192.0.2.0/24,");
  await press("Continue");
  expect(sent("spec_review")[0]?.settings).toEqual({ ranges: ["10.0.0.0/8", "192.0.2.0/24"] });
  expect(within(screen.getByRole("region", { name: "Pool 1" })).getByRole("alert").textContent).toContain(
    "too long",
  );
  expect(document.activeElement).toBe(screen.getByRole("textbox", { name: "User data" }));
  await press("Continue");
  expect(screen.getByLabelText<HTMLInputElement>("Ranges").value).toBe("10.0.0.0/8, 192.0.2.0/24");
});

test("a fixed field is locked only for a cluster that exists, and opens when it is at fault", async () => {
  const isLocked = () => screen.getByLabelText<HTMLSelectElement>("Location").disabled;
  expect(isLocked()).toBe(false);
  cleanup();
  const initial = { name: "demo", provider: "cloud", account: "main", location: "north" };
  render(
    <QueryClientProvider client={queryClient}>
      <Wizard provider={PROVIDER} initial={initial} purpose="edit" shown onLeave={() => {}} />
    </QueryClientProvider>,
  );
  await pause();
  expect(isLocked()).toBe(true);

  const usual = rust.answer;
  rust.answer = (request) =>
    request.command === "spec_faults"
      ? [invalid("location", "It is in the south.", "Say so.")]
      : usual(request);
  await press("Continue");
  expect(isLocked()).toBe(false);
  type("Location", "south");
  await pause();
  expect(isLocked()).toBe(false);
});
