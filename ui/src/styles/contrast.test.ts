import { describe, expect, test } from "vitest";

const SHEETS = import.meta.glob<string>("../**/*.css", { query: "?raw", import: "default", eager: true });
const [LIGHT = "", DARK = ""] = (SHEETS["./theme.css"] ?? "").split("prefers-color-scheme: dark");

/** WCAG 2.2, level AA. */
const FOR_TEXT = 4.5;
const FOR_SHAPES = 3;

const INKS = ["text", "muted", "faint", "accent", "good", "warn", "bad"];
const TONES = ["accent", "good", "warn", "bad"];
const GROUNDS = ["page", "sidebar", "surface", "raised", "sunken"];
/** A stronger tint marks a search's match, whose text is plain, or holds no text. */
const STRONGEST_GROUND = 0.15;

type Colour = { rgb: number[]; alpha: number };

function parse(value: string): Colour {
  if (value.startsWith("#")) {
    return { rgb: [1, 3, 5].map((at) => Number.parseInt(value.slice(at, at + 2), 16)), alpha: 1 };
  }
  const numbers = (value.match(/[\d.]+/g) ?? []).map(Number);
  return { rgb: numbers.slice(0, 3), alpha: numbers[3] ?? 1 };
}

function over({ rgb, alpha }: Colour, below: Colour): Colour {
  return { rgb: below.rgb.map((part, at) => part * (1 - alpha) + (rgb[at] ?? 0) * alpha), alpha: 1 };
}

function luminance({ rgb }: Colour): number {
  const linear = (part: number) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [red = 0, green = 0, blue = 0] = rgb.map((part) => linear(part / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(one: Colour, other: Colour): number {
  const both = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(...both) / Math.min(...both);
}

/** Each tint that a style sheet uses as a background, such as "warn 12%". */
function tintsInUse(): string[] {
  const mixes = Object.values(SHEETS)
    .join()
    .matchAll(/background: color-mix\(in srgb, var\(--(\w+)\) (\d+)%/g);
  return [...mixes]
    .filter(([, , percent]) => Number(percent) / 100 <= STRONGEST_GROUND)
    .flatMap(([, name = "", percent]) => (name === "tone" ? TONES : [name]).map((it) => `${it} ${percent}%`));
}

test("the ratios are WCAG's own", () => {
  expect(contrast(parse("#000000"), parse("#ffffff"))).toBeCloseTo(21);
  expect(contrast(parse("#767676"), parse("#ffffff"))).toBeCloseTo(4.54);
  expect(over(parse("rgb(0 0 0 / 0.2)"), parse("#ffffff"))).toEqual(parse("#cccccc"));
});

describe.each([
  ["light", LIGHT],
  ["dark", LIGHT + DARK],
])("the %s theme", (_, css) => {
  const values = new Map([...css.matchAll(/--([\w-]+): (.+);/g)].map(([, name, value]) => [name, value]));

  /** Paints layers such as "accent 14% on surface". */
  function paint(layers: string): Colour {
    const colours = layers.split(" on ").map((layer) => {
      const [name, percent] = layer.split(" ");
      const value = values.get(name);
      if (!value) throw new Error(`theme.css has no --${name}`);
      return percent ? { ...parse(value), alpha: Number.parseInt(percent, 10) / 100 } : parse(value);
    });
    return colours.reduceRight((below, above) => over(above, below));
  }

  const tooWeak = (least: number, inks: string[], grounds: string[]) =>
    grounds.flatMap((ground) =>
      inks.flatMap((ink) => {
        const ratio = contrast(paint(ink), paint(ground));
        return ratio >= least ? [] : `${ink} on ${ground}: ${ratio.toFixed(2)}`;
      }),
    );
  const touched = GROUNDS.flatMap((ground) => [ground, `hover on ${ground}`, `pressed on ${ground}`]);
  const tinted = [...new Set(tintsInUse())].map((tint) => `${tint} on surface`);

  // Icons, focus rings and meters take these colours too.
  test("text is legible on every ground: plain, hovered, selected or tinted", () => {
    expect(tinted).toContain("accent 13% on surface");
    expect(tooWeak(FOR_TEXT, INKS, [...touched, ...tinted])).toEqual([]);
  });

  test("a plain tag is legible on a hovered or selected row", () => {
    const rows = ["hover on surface", "pressed on surface", "pressed on sidebar", ...tinted];
    const tags = rows.map((row) => `pressed on ${row}`);
    expect(tooWeak(FOR_TEXT, ["muted"], tags)).toEqual([]);
  });

  test("a filled button's words are legible, also under the pointer", () => {
    const fills = ["accent-fill", "bad-fill"].flatMap((fill) => [
      fill,
      `fill-hover on ${fill}`,
      `fill-pressed on ${fill}`,
    ]);
    expect(tooWeak(FOR_TEXT, ["on-fill"], fills)).toEqual([]);
  });

  test("a placeholder is legible in its field", () => {
    expect(tooWeak(FOR_TEXT, ["placeholder"], ["surface"])).toEqual([]);
  });

  test("fields and ticked boxes stand out", () => {
    expect(tooWeak(FOR_SHAPES, ["field-line", "accent-fill"], GROUNDS)).toEqual([]);
  });
});
