import { useEffect, useRef, useSyncExternalStore } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { RESOURCES } from "../lib/status";
import type { Charted, Lines, Span } from "./series";
import { clockTime, day } from "./words";

const HEIGHT = 132;
const DECIMAL_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8].flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power));
const BINARY_STEPS = Array.from({ length: 60 }, (_, power) => 2 ** power);

/** The top of a chart of zeros. */
const EMPTY_SCALE: Record<Charted, number> = { cpuMillis: 1000, memoryBytes: 2 ** 30, pods: 1 };

const darkness = () => matchMedia("(prefers-color-scheme: dark)");
function onThemeChange(listener: () => void) {
  const query = darkness();
  query.addEventListener("change", listener);
  return () => query.removeEventListener("change", listener);
}

type Props = { resource: Charted; lines: Lines; range: Span; onPoint: (time: number | null) => void };

/** Only a picture: its figures stand beside it as text. */
export default function Plot({ resource, lines, range: { from, to }, onPoint }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const isDark = useSyncExternalStore(onThemeChange, () => darkness().matches);

  // A canvas does not follow the theme, so the plot is made anew when that changes.
  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const made = new uPlot(options(element, resource, onPoint), [[], [], []], element);
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [resource, onPoint, isDark]);

  useEffect(() => {
    plot.current?.batch(() => {
      plot.current?.setData(lines, false);
      plot.current?.setScale("x", { min: from, max: to });
    });
  }, [lines, from, to, resource, onPoint, isDark]);

  return <div ref={box} />;
}

/** The end of the last line gets a dot, without which the first few samples could hardly be seen. */
function newest({ data }: uPlot, series: number): number[] {
  const end = data[0].length - 2;
  return typeof data[series]?.[end] === "number" ? [end] : [];
}

function options(element: HTMLElement, resource: Charted, onPoint: Props["onPoint"]): uPlot.Options {
  const style = getComputedStyle(element);
  const colour = (name: string) => style.getPropertyValue(name).trim();
  const axis = {
    stroke: colour("--faint"),
    font: `11px ${style.fontFamily}`,
    ticks: { show: false },
    gap: 4,
  };
  const line = (stroke: string) => ({
    stroke,
    width: 1.5,
    fill: `${stroke}20`,
    points: { show: true, size: 5, fill: stroke, filter: newest },
  });
  let wasInside = false;
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: false, y: false },
      // A double click would fit the time axis to the samples, and so hide the gaps at its ends.
      bind: { dblclick: () => null },
      sync: { key: "history" },
    },
    scales: { y: { range: (_plot, _least, most) => [0, (most || EMPTY_SCALE[resource]) * 1.15] } },
    axes: [
      {
        ...axis,
        size: 22,
        space: 48,
        grid: { show: false },
        values: (_plot, times, _axis, _space, step) => times.map(step >= 86_400 ? day : clockTime),
      },
      {
        ...axis,
        size: resource === "memoryBytes" ? 54 : 42,
        space: 24,
        incrs: resource === "memoryBytes" ? BINARY_STEPS : DECIMAL_STEPS,
        grid: { stroke: colour("--line"), width: 1 },
        values: (_plot, amounts) =>
          amounts.map((amount) => (amount ? RESOURCES[resource].format(amount) : "0")),
      },
    ],
    series: [{}, line(colour("--accent")), { ...line(colour("--muted")), dash: [4, 3] }],
    hooks: {
      setCursor: [
        (plot) => {
          const { left = -1 } = plot.cursor;
          // New data calls this too, which must not take away a time that the keyboard has chosen.
          if (left >= 0 || wasInside) onPoint(left < 0 ? null : plot.posToVal(left, "x"));
          wasInside = left >= 0;
        },
      ],
    },
  };
}
