import type { Health, Sample } from "../ipc";

export type Charted = "cpuMillis" | "memoryBytes" | "pods";
export type Basis = "used" | "requested" | "scheduled";
/** In Unix seconds. */
export type Span = { from: number; to: number };
export type Timed = Sample & Span;
export type Reading = { basis: Basis; amount: number };

export function timed(sample: Sample): Timed {
  const from = Date.parse(sample.at) / 1000;
  return { ...sample, from, to: from + sample.seconds };
}

/** What is used where that was measured, else what is requested. */
export function readingOf(sample: Sample, resource: Charted): Reading | null {
  const { used, requested } = sample[resource];
  if (resource !== "pods" && used !== null) return { basis: "used", amount: used };
  if (requested === null) return null;
  return { basis: resource === "pods" ? "scheduled" : "requested", amount: requested };
}

export type Lines = [times: number[], measured: Array<number | null>, requested: Array<number | null>];

/** A line runs to the end of its last sample, and breaks where time is missing or the basis changes. */
export function linesOf(samples: Timed[], resource: Charted): Lines {
  const [times, measured, requested]: Lines = [[], [], []];
  const add = (time: number, reading: Reading | null) => {
    times.push(time);
    measured.push(reading && reading.basis !== "requested" ? reading.amount : null);
    requested.push(reading?.basis === "requested" ? reading.amount : null);
  };
  for (const [index, sample] of samples.entries()) {
    const reading = readingOf(sample, resource);
    if (!reading) continue;
    add(sample.from, reading);
    const next = samples[index + 1];
    if (next && next.from <= sample.to && readingOf(next, resource)?.basis === reading.basis) continue;
    // Times must rise, and the next sample may start at this one's end.
    const end = Math.min(sample.to, next?.from ?? sample.to);
    add(end - 0.2, reading);
    add(end - 0.1, null);
  }
  return [times, measured, requested];
}

export type Stretch = Span & { health: Health | null };

/** Runs of one health, cut to the range. Null stands for a time in which nothing was watching. */
export function stretchesOf(samples: Timed[], range: Span): Stretch[] {
  const stretches: Stretch[] = [];
  const extend = (until: number, health: Health | null) => {
    const last = stretches.at(-1);
    const [from, to] = [last?.to ?? range.from, Math.min(until, range.to)];
    if (to <= from) return;
    if (last?.health === health) last.to = to;
    else stretches.push({ from, to, health });
  };
  for (const sample of samples) {
    extend(sample.from, null);
    extend(sample.to, sample.health);
  }
  extend(range.to, null);
  return stretches;
}

/** The newest sample is still being taken for a while after its end, and that is no gap. */
const LAG_SECONDS = 45;

export function rangeOf(samples: Timed[], seconds: number, now: number): Span {
  const end = samples.at(-1)?.to;
  const to = end !== undefined && now - end < LAG_SECONDS ? end : now;
  return { from: to - seconds, to };
}

export const sampleAt = (samples: Timed[], time: number): Timed | undefined =>
  samples.find(({ from, to }) => from <= time && time < to);
