import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../components/Button";
import { Notice } from "../components/Notice";
import type { DiffMark, EditPreview } from "../ipc";
import { count, formatNumber } from "../lib/format";

const SIGNS: Record<DiffMark, string> = { same: " ", added: "+", removed: "-", gap: "⋯" };
const PAGE = 2000;

type Ready = Extract<EditPreview, { outcome: "ready" }>;

/** What the server's dry run would store. */
export function Review({ preview: { diff, merged, warnings }, again }: { preview: Ready; again: boolean }) {
  const [most, setMost] = useState(PAGE);
  const marked = (wanted: DiffMark) => diff.filter(({ mark }) => mark === wanted).length;
  return (
    <Stage label="Review">
      {again && (
        <Notice tone="warn" title="Not saved yet: it changed during your review">
          This is the difference now. Save again if it is still what you want.
        </Notice>
      )}
      {merged && !again && (
        <Notice tone="info" title="It has changed since you began">
          Those changes are in other fields, and are kept.
        </Notice>
      )}
      {[...new Set(warnings)].map((warning) => (
        <Notice key={warning} tone="warn" title={warning} />
      ))}
      {diff.length === 0 ? (
        <Notice tone="info" title="Nothing would change">
          With your edit, the server would store what it has now.
        </Notice>
      ) : (
        <>
          <p className="muted">
            The server's dry run adds {count(marked("added"), "line")} and removes{" "}
            {formatNumber(marked("removed"))}.
          </p>
          <ol className="card object-diff selectable" aria-label="Difference">
            {[...diff.slice(0, most).entries()].map(([index, { mark, text }]) => (
              <li key={index} data-mark={mark}>
                <span>{SIGNS[mark]}</span>
                <span>{text}</span>
              </li>
            ))}
          </ol>
          {diff.length > most && (
            <Button onClick={() => setMost(most + PAGE)}>
              Show more ({count(diff.length - most, "line")} left)
            </Button>
          )}
        </>
      )}
    </Stage>
  );
}

type ConflictProps = { fields: string[]; onKeep: () => void; onRestart: () => void };

export function Conflict({ fields, onKeep, onRestart }: ConflictProps) {
  return (
    <Stage label="Conflict">
      <Notice tone="warn" title="Someone else has changed the same fields">
        <ul className="bullets error-items">
          {fields.map((field) => (
            <li key={field}>
              <code>{field}</code>
            </li>
          ))}
        </ul>
        Nothing was saved.
      </Notice>
      <div className="object-choice">
        <Button onClick={onKeep}>Keep my changes on top</Button>
        <p className="sub">Your values replace theirs in these fields. You review the difference first.</p>
      </div>
      <div className="object-choice">
        <Button onClick={onRestart}>Start from the current</Button>
        <p className="sub">Your edit is dropped, and the text is the object as it is now.</p>
      </div>
    </Stage>
  );
}

/** Takes the focus, so that the keyboard scrolls it and a second Enter does not save unseen. */
function Stage({ label, children }: { label: string; children: ReactNode }) {
  const box = useRef<HTMLElement>(null);
  useEffect(() => box.current?.focus(), []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
    <section ref={box} className="object-details object-stage" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
