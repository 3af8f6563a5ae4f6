import { expect, test } from "vitest";
import { keeper } from "./keeper";

test("writes never overlap, and of those that waited only the last runs", async () => {
  const keep = keeper();
  const events: string[] = [];
  const write = (name: string) => async () => {
    events.push(`${name} begins`);
    await new Promise((resolve) => setTimeout(resolve, 5));
    events.push(`${name} ends`);
  };
  keep(write("first"));
  await Promise.resolve();
  keep(write("second"));
  await keep(write("third"));
  expect(events).toEqual(["first begins", "first ends", "third begins", "third ends"]);
});

test("a failed write does not stop the next", async () => {
  const keep = keeper();
  await keep(() => Promise.reject(new Error("full")));
  let ran = false;
  await keep(async () => {
    ran = true;
  });
  expect(ran).toBe(true);
});
