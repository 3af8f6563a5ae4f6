import { expect, test } from "vitest";
import { newDraft, requestOf } from "./draft";

const draft = { ...newDraft("fleet-default"), guest: " shop ", namespace: "vms" };

test("what a switch hides is not sent", () => {
  expect(requestOf({ ...draft, days: "7", manager: "a" })).toEqual({
    guest: "shop",
    namespace: "vms",
    lifetimeSeconds: null,
    storage: true,
    address: null,
    delivery: null,
  });
  expect(requestOf({ ...draft, expires: true, days: "7", delivers: true, manager: "a" })).toMatchObject({
    lifetimeSeconds: 604_800,
    delivery: { cluster: "a", namespace: "fleet-default" },
  });
});

test("a half-filled choice is refused at its field", () => {
  const at = (field: string) => expect.objectContaining({ field });
  for (const days of ["", "0", "1.5", "week", "3651"]) {
    expect(() => requestOf({ ...draft, expires: true, days })).toThrow(at("lifetimeSeconds"));
  }
  expect(() => requestOf({ ...draft, delivers: true })).toThrow(at("delivery.cluster"));
});
