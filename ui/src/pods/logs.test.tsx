import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import type { LogSlice } from "../ipc";
import { readPort } from "./forward";
import { LogText } from "./LogText";
import { withSlice } from "./useLog";

const marked = (text: string, search: string) =>
  renderToStaticMarkup(<LogText text={text} search={search} />);

test("a search is marked as plain text, in any case", () => {
  expect(marked("<b>Err</b> err", "ERR")).toBe("&lt;b&gt;<mark>Err</mark>&lt;/b&gt; <mark>err</mark>");
  expect(marked("a.*[-\\ ab", ".*[-\\")).toBe("a<mark>.*[-\\</mark> ab");
  expect(marked("a".repeat(500), "a").replace(/<\/?mark>/g, "")).toHaveLength(500);
});

test("lines that are being read stay while older ones are dropped", () => {
  const slice = (dropped: number): LogSlice => ({
    revision: dropped,
    offset: 0,
    lines: [{ number: dropped, pod: "p", container: "c", at: null, text: "" }],
    matching: 1,
    kept: 1,
    dropped,
    ended: false,
    problems: [],
  });
  const shownAfterDrop = (offset: number | null) => {
    const query = { search: "", offset, limit: 1 };
    const { page, latest } = withSlice(withSlice({}, slice(0), query), slice(7), query);
    return [page?.lines[0]?.number, latest?.dropped];
  };
  expect(shownAfterDrop(0)).toEqual([0, 7]);
  expect(shownAfterDrop(null)).toEqual([7, 7]);
});

test("only 1 to 65535 is a port", () => {
  expect([" 1 ", "65535"].map((text) => readPort(text, "port"))).toEqual([1, 65535]);
  for (const text of ["", "0", "65536", "1e3", "-1", "80a"]) expect(() => readPort(text, "port")).toThrow();
});
