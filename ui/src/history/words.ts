import { RESOURCES } from "../lib/status";
import { type Charted, readingOf, type Span, type Timed } from "./series";

const format = (options: Intl.DateTimeFormatOptions) => {
  const formatter = new Intl.DateTimeFormat("en-GB", options);
  return (seconds: number) => formatter.format(seconds * 1000);
};

export const clockTime = format({ timeStyle: "short" });
export const day = format({ day: "numeric", month: "short" });
export const moment = (seconds: number): string => `${day(seconds)}, ${clockTime(seconds)}`;

export function during({ from, to }: Span): string {
  if (moment(from) === moment(to)) return moment(from);
  return `${moment(from)} to ${day(from) === day(to) ? clockTime(to) : moment(to)}`;
}

/** "1.5 of 8 cores used". */
export function describe(sample: Timed, resource: Charted): string {
  const reading = readingOf(sample, resource);
  if (!reading) return "Unknown";
  const { format, unit } = RESOURCES[resource];
  const { allocatable } = sample[resource];
  const whole = allocatable !== null && `of ${format(allocatable)}`;
  return [format(reading.amount), whole, unit, reading.basis].filter(Boolean).join(" ");
}

/** What a chart shows, for someone who cannot see it. */
export function summary(samples: Timed[], resource: Charted): string {
  const { title, format, unit } = RESOURCES[resource];
  const readings = samples.flatMap((sample) => readingOf(sample, resource) ?? []);
  const parts = [...new Set(readings.map(({ basis }) => basis))].map((basis) => {
    const amounts = readings.filter((reading) => reading.basis === basis).map(({ amount }) => amount);
    const [least, most] = [format(Math.min(...amounts)), format(Math.max(...amounts))];
    return [least === most ? least : `${least} to ${most}`, unit, basis].filter(Boolean).join(" ");
  });
  return `${title}: ${parts.join("; ")}`;
}
