import { CircleDashed } from "lucide-react";
import { healthLook, type Look, State } from "../components/Badges";
import type { Cluster, Health } from "../ipc";
import { type Span, stretchesOf, type Timed } from "./series";
import { during, moment } from "./words";

const UNWATCHED: Look = { word: "Not watched", icon: CircleDashed, tone: "idle" };

export const lookOf = (cluster: Cluster, health: Health | null | undefined): Look =>
  health ? healthLook(cluster, health) : UNWATCHED;

type Props = { cluster: Cluster; samples: Timed[]; range: Span; onPoint: (time: number | null) => void };

export function HealthStrip({ cluster, samples, range, onPoint }: Props) {
  const stretches = stretchesOf(samples, range);
  const length = range.to - range.from;
  const percent = (seconds: number) => `${(100 * seconds) / length}%`;
  return (
    <div>
      <ol
        className="history-strip"
        aria-label="Health over time"
        onPointerMove={({ clientX, currentTarget }) => {
          const { left, width } = currentTarget.getBoundingClientRect();
          onPoint(range.from + (length * (clientX - left)) / width);
        }}
        onPointerLeave={() => onPoint(null)}
      >
        {stretches.map((stretch) => {
          const { word, tone } = lookOf(cluster, stretch.health);
          const text = `${word}, ${during(stretch)}`;
          return (
            <li
              key={stretch.from}
              title={text}
              data-tone={stretch.health && tone}
              style={{ left: percent(stretch.from - range.from), width: percent(stretch.to - stretch.from) }}
            >
              <span className="unseen">{text}</span>
            </li>
          );
        })}
      </ol>
      <div className="history-legend">
        <span className="faint">{moment(range.from)}</span>
        <span className="row">
          {[...new Set(stretches.map(({ health }) => health))].sort().map((health) => (
            <State key={String(health)} look={lookOf(cluster, health)} />
          ))}
        </span>
        <span className="faint">{moment(range.to)}</span>
      </div>
    </div>
  );
}
