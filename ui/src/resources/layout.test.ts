import { expect, test } from "vitest";
import { narrowLayout, wholeLayout } from "./layout";

const columns = (needs: Record<string, number>) =>
  Object.entries(needs).map(([title, needed]) => ({ title, needed }));
const pods = (NAMESPACE: number, NAME: number) =>
  columns({ NAMESPACE, NAME, READY: 70, STATUS: 150, AGE: 60 });

test("spare room goes to the name", () => {
  expect(wholeLayout(pods(100, 200), 700)).toEqual([100, 320, 70, 150, 60]);
});

test("long names give way until the table fits, but only so far", () => {
  expect(wholeLayout(pods(440, 960), 1080)).toEqual([240, 560, 70, 150, 60]);
  expect(wholeLayout(pods(440, 960), 500)).toEqual([140, 360, 70, 150, 60]);
});

test("an event's message is never cut", () => {
  expect(wholeLayout(columns({ TYPE: 100, OBJECT: 600, MESSAGE: 900 }), 500)).toEqual([100, 220, 900]);
});

test("beside the details, the name and the state stay, and others as they fit", () => {
  expect(narrowLayout(pods(100, 900), 380)).toEqual([null, 230, null, 150, null]);
  expect(narrowLayout(pods(100, 120), 380)).toEqual([100, 130, null, 150, null]);
});

test("a table with no columns yet has no layout", () => {
  expect([wholeLayout([], 500), narrowLayout([], 500)]).toEqual([[], []]);
});
