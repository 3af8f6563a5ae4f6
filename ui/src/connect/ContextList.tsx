import { useMemo, useRef, useState } from "react";
import { Button } from "../components/Button";
import { Checkbox, SearchInput } from "../components/Choices";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { VirtualList } from "../components/VirtualList";
import type { AppError } from "../ipc";
import { focusFirstField, scrollsByKeyboard } from "../lib/focus";
import { count, formatNumber } from "../lib/format";
import { ConsentDetails } from "./Consent";
import { ContextRow } from "./ContextRow";
import { type ImportSession, keyOfRow, needsConsent, type Row } from "./session";
import { useSessionUpdates } from "./useSession";

const SEARCH_FROM = 8;

export function ContextList({ session }: { session: ImportSession }) {
  useSessionUpdates(session);
  const [text, setText] = useState("");
  const list = useRef<HTMLDivElement>(null);
  const [reviewed, setReviewed] = useState<Row[] | null>(null);
  const shown = useMemo(() => {
    const wanted = text.trim().toLowerCase();
    return session.rows.filter(({ candidate }) =>
      `${candidate.context} ${candidate.endpoint?.server ?? ""}`.toLowerCase().includes(wanted),
    );
  }, [session, text]);
  const origins = useMemo(
    () => [...new Set(session.rows.map(({ candidate }) => candidate.origin))],
    [session],
  );

  const tickable = shown.filter((row) => session.canTick(row));
  const ticked = tickable.filter((row) => row.ticked).length;
  const asking = session.rows.filter((row) => row.ticked && needsConsent(row));
  const share = shown.length < session.rows.length ? `${formatNumber(shown.length)} of ` : "";
  const total = share + count(session.rows.length, "context");
  return (
    <>
      <Problems problems={session.problems} />
      <div ref={list} className="card list">
        <header className="row">
          {session.replace ? (
            <span className="strong">Choose one context</span>
          ) : (
            <Checkbox
              aria-label="Tick all"
              checked={ticked > 0 && ticked === tickable.length}
              mixed={ticked > 0 && ticked < tickable.length}
              disabled={tickable.length === 0}
              onChange={(next) => session.tick(tickable, next)}
            >
              <span className="strong">{total}</span>
            </Checkbox>
          )}
          <span className="muted grow clip" title={origins.join("\n")}>
            {origins.length === 1 ? origins[0] : `From ${count(origins.length, "source")}`}
          </span>
          {asking.length > 1 && (
            <Button small onClick={() => setReviewed(asking)}>
              Review {formatNumber(asking.length)} for consent…
            </Button>
          )}
          {session.rows.length >= SEARCH_FROM && (
            <SearchInput
              label="Filter contexts"
              value={text}
              onChange={setText}
              onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
            />
          )}
        </header>
        <VirtualList label="Contexts" items={shown} keyOf={keyOfRow} usualHeight={53}>
          {(row) => <ContextRow session={session} row={row} showOrigin={origins.length > 1} />}
        </VirtualList>
        {shown.length === 0 && <p className="list-row muted">No context matches.</p>}
      </div>
      {reviewed && (
        <ReviewAll
          rows={reviewed}
          onAgree={() => {
            session.agree(reviewed);
            // The button that opened the dialog goes with it.
            setTimeout(() => focusFirstField(list.current));
          }}
          onClose={() => setReviewed(null)}
        />
      )}
    </>
  );
}

function ReviewAll({ rows, onAgree, onClose }: { rows: Row[]; onAgree: () => void; onClose: () => void }) {
  function agree() {
    onAgree();
    onClose();
  }
  return (
    <Dialog
      wide
      title={`Allow ${count(rows.length, "context")}?`}
      onClose={onClose}
      actions={
        <Button variant="primary" onClick={agree}>
          Allow all
        </Button>
      }
    >
      <p className="muted">
        {rows.some(({ candidate }) => candidate.exec) && "These programs will run with your rights. "}
        {rows.some(({ candidate }) => candidate.files.length > 0) &&
          "These files will be read, and may be sent to the context's server. "}
        Allow this only if you trust where the kubeconfig came from.
      </p>
      <div className="card list review-all">
        <VirtualList label="Programs and files" items={rows} keyOf={keyOfRow} usualHeight={110}>
          {({ candidate }) => (
            <div className="list-row">
              <p className="strong clip review-title">
                {candidate.context} <span className="sub">{candidate.endpoint?.server}</span>
              </p>
              <ConsentDetails exec={candidate.exec} files={candidate.files} />
            </div>
          )}
        </VirtualList>
      </div>
    </Dialog>
  );
}

export function Problems({ problems }: { problems: AppError[] }) {
  if (problems.length === 0) return null;
  return (
    <div ref={scrollsByKeyboard} className="problems stack">
      {problems.map((problem) => (
        <ErrorNotice key={problem.message} error={problem} />
      ))}
    </div>
  );
}

/** What a save would take and leave out, and the way past the tests. */
export function Readiness({ session }: { session: ImportSession }) {
  useSessionUpdates(session);
  const ticked = session.rows.filter((row) => row.ticked);
  const asking = ticked.filter(needsConsent).length;
  const ready = session.ready().length;
  const pending = session.skipsTests ? 0 : session.pending().length;
  const parts = [
    [ready, "ready"],
    [pending, "being tested"],
    [asking, "waiting for consent"],
    [ticked.length - ready - pending - asking, "will be left out"],
  ] as const;
  const summary = parts
    .filter(([number]) => number > 0)
    .map(([number, what]) => `${formatNumber(number)} ${what}`);
  return (
    <>
      <span className="muted grow clip" role="status">
        {summary.join(" · ") || "Tick a context to test it."}
      </span>
      {!session.replace && (
        <Checkbox checked={session.skipsTests} onChange={(skip) => session.skipTests(skip)}>
          Save without testing
        </Checkbox>
      )}
    </>
  );
}
