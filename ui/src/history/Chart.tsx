import { lazy, Suspense, useMemo } from "react";
import { RESOURCES } from "../lib/status";
import { mendLanguage } from "./language";
import { type Charted, linesOf, readingOf, type Span, type Timed } from "./series";
import { describe, summary } from "./words";

const Plot = lazy(() => {
  mendLanguage();
  return import("./Plot");
});

type Props = {
  resource: Charted;
  samples: Timed[];
  range: Span;
  /** The one whose figures are written out. Missing within a gap. */
  shown: Timed | undefined;
  onPoint: (time: number | null) => void;
};

export function Chart({ resource, samples, range, shown, onPoint }: Props) {
  const { title } = RESOURCES[resource];
  const lines = useMemo(() => linesOf(samples, resource), [samples, resource]);
  const bases = new Set(samples.flatMap((sample) => readingOf(sample, resource)?.basis ?? []));
  return (
    <section className="history-chart" aria-label={`${title} over time`}>
      <header className="row">
        <h3 className="grow">{title}</h3>
        {[...bases].sort().map((basis) => (
          <span key={basis} className="history-key" data-basis={basis}>
            {basis}
          </span>
        ))}
      </header>
      <p className="history-reading muted clip">{shown ? describe(shown, resource) : "Not watched"}</p>
      {bases.size === 0 ? (
        <p className="history-plot blank faint">No figures in this time</p>
      ) : (
        <div className="history-plot" role="img" aria-label={summary(samples, resource)}>
          <Suspense>
            <Plot resource={resource} lines={lines} range={range} onPoint={onPoint} />
          </Suspense>
        </div>
      )}
    </section>
  );
}
