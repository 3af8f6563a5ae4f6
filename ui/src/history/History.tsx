import { ChartLine } from "lucide-react";
import { type KeyboardEvent, useMemo, useState } from "react";
import { Radios } from "../components/Choices";
import { Empty, Loaded } from "../components/Notice";
import { Section } from "../components/Page";
import { type Cluster, type Sample, useReply } from "../ipc";
import { useNow } from "../lib/hooks";
import { Chart } from "./Chart";
import { HealthStrip, lookOf } from "./HealthStrip";
import { type Charted, rangeOf, readingOf, sampleAt, timed } from "./series";
import { during, moment } from "./words";
import "./history.css";

const RANGES = { "1 h": 3600, "24 h": 86_400, "7 d": 7 * 86_400, "30 d": 30 * 86_400 };
type Range = keyof typeof RANGES;
const OPTIONS = (Object.keys(RANGES) as Range[]).map((value) => ({ value, label: value }));
const CHARTED: Charted[] = ["cpuMillis", "memoryBytes", "pods"];
const POLL_MS = 10_000;
/** More than the range's end may lie in the past, so that its start shows no false gap. */
const MARGIN_SECONDS = 60;

export function History({ cluster }: { cluster: Cluster }) {
  const [range, setRange] = useState<Range>("1 h");
  const seconds = RANGES[range];
  const args = { id: cluster.id, seconds: seconds + MARGIN_SECONDS };
  const query = useReply("cluster_history", args, { pollMs: POLL_MS, keepPrevious: true });
  const showsRequests = query.data?.some((sample) => readingOf(sample, "cpuMillis")?.basis === "requested");
  return (
    <Section
      title="History"
      note={showsRequests && "Requests are shown where no metrics API reported use."}
      actions={
        <div className="history-ranges">
          <Radios label="Range" look="strip" options={OPTIONS} value={range} onChange={setRange} />
        </div>
      }
    >
      <div className="card history-card">
        <Loaded query={query}>
          {(samples) =>
            samples.length > 0 ? (
              <Charts cluster={cluster} raw={samples} seconds={seconds} />
            ) : (
              <Empty icon={ChartLine} title="No history for this time yet">
                A sample is taken every 30 seconds while Keelyard is running.
              </Empty>
            )
          }
        </Loaded>
      </div>
    </Section>
  );
}

function Charts({ cluster, raw, seconds }: { cluster: Cluster; raw: Sample[]; seconds: number }) {
  const samples = useMemo(() => raw.map(timed), [raw]);
  const range = rangeOf(samples, seconds, Math.floor(useNow() / 10_000) * 10);
  const [pointed, setPointed] = useState<number | null>(null);
  const shown = pointed === null ? samples.at(-1) : sampleAt(samples, pointed);

  const step = (event: KeyboardEvent) => {
    const time = shown?.from ?? pointed ?? range.to;
    const targets: Record<string, typeof shown> = {
      ArrowLeft: samples.findLast(({ from }) => from < time),
      ArrowRight: samples.find(({ from }) => from > time),
      Home: samples[0],
      End: samples.at(-1),
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    setPointed(targets[event.key]?.from ?? time);
  };

  return (
    <figure
      className="history"
      aria-label="History; the arrow keys go from sample to sample"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard stands in for the pointer.
      tabIndex={0}
      onKeyDown={step}
      onBlur={() => setPointed(null)}
    >
      <div className="history-charts">
        {CHARTED.map((resource) => (
          <Chart key={resource} {...{ resource, samples, range, shown }} onPoint={setPointed} />
        ))}
      </div>
      <div className="history-chart">
        <header className="row">
          <h3>Health</h3>
          <p className="history-reading muted clip">
            {lookOf(cluster, shown?.health).word}, {shown ? during(shown) : moment(pointed ?? range.to)}
          </p>
        </header>
        <HealthStrip cluster={cluster} samples={samples} range={range} onPoint={setPointed} />
      </div>
    </figure>
  );
}
