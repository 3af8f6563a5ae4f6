import { Download } from "lucide-react";
import { useMemo, useState } from "react";
import { Button, LinkButton } from "../components/Button";
import { Checkbox, SearchInput, Select } from "../components/Choices";
import { ErrorNotice, Notice, Waiting } from "../components/Notice";
import { toast, toastError } from "../components/Toasts";
import { type LogLine, type LogSlice, type ObjectDetails, useCommand } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { count, formatNumber } from "../lib/format";
import { useDebounced } from "../lib/hooks";
import { LogText } from "./LogText";
import { LogView, PAGE_LINES } from "./LogView";
import { isPassing, useLog } from "./useLog";
import "./pods.css";

const TAIL = 5000;
const TIME = new Intl.DateTimeFormat("en-GB", {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});

type Props = {
  details: ObjectDetails;
  /** The lines at hand are then the only copy, so nothing that would read anew is offered. */
  isGone: boolean;
};

export function Logs(props: Props) {
  return <LogsOf key={JSON.stringify(props.details.object)} {...props} />;
}

function LogsOf({ details, isGone }: Props) {
  const [object] = useState(details.object);
  const [container, setContainer] = useState("");
  const [previous, setPrevious] = useState(false);
  const [tail, setTail] = useState<number | null>(TAIL);
  const [typed, setTyped] = useState("");
  const [showsTime, setShowsTime] = useState(false);
  const [wraps, setWraps] = useState(true);
  const search = useDebounced(typed, 150);

  const request = useMemo(
    () => ({ object, container: container || null, previous, follow: !previous, tail }),
    [object, container, previous, tail],
  );
  // A position holds for one list of lines. Another starts at its end.
  const list = useMemo(() => ({ request, search }), [request, search]);
  const [position, setPosition] = useState<{ list: object; offset: number | null }>({ list, offset: null });
  const offset = position.list === list ? position.offset : null;
  const query = useMemo(() => ({ search, offset, limit: PAGE_LINES }), [search, offset]);
  const { id, page, latest, isOld, error, reopen } = useLog(request, query, isGone);
  const save = useCommand("log_save", {
    onSuccess: (path) => path && toast("Saved the log", path),
    onError: toastError,
  });

  function move(to: number | null) {
    const droppedSince = page && latest && !search ? latest.dropped - page.dropped : 0;
    setPosition({ list, offset: to === null ? null : Math.max(0, to - droppedSince) });
  }

  const { containers } = details;
  const options = containers.map(({ name, init }) => ({
    value: name,
    label: init ? `${name} (init)` : name,
  }));
  const sourceOf = (line: LogLine) => {
    const pod = line.pod.startsWith(`${object.name}-`) ? line.pod.slice(object.name.length + 1) : line.pod;
    const parts = [details.kind !== "Pod" && pod, !container && containers.length !== 1 && line.container];
    return parts.filter(Boolean).join("/");
  };
  const current = (
    <Button small onClick={() => setPrevious(false)}>
      Show the current run
    </Button>
  );
  const retry = !isGone && (
    <Button small onClick={reopen}>
      Try again
    </Button>
  );

  return (
    <div className="logs">
      <div className="row">
        <SearchInput label="Search the log" value={typed} onChange={setTyped} />
        {options.length > 1 && (
          <Select
            aria-label="Container"
            options={[{ value: "", label: "All containers" }, ...options]}
            value={container}
            disabled={isGone}
            onChange={setContainer}
          />
        )}
        <Button
          variant="ghost"
          icon={Download}
          aria-label="Save the log…"
          disabled={id === undefined || !latest?.kept}
          busy={save.isPending}
          onClick={() => id !== undefined && save.mutate({ id })}
        />
      </div>
      <div className="row wrap log-switches">
        <Checkbox
          checked={offset === null && !previous}
          disabled={previous}
          onChange={(follow) => move(follow ? null : (page?.offset ?? 0))}
        >
          Follow
        </Checkbox>
        <Checkbox checked={previous} disabled={isGone} onChange={setPrevious}>
          Previous run
        </Checkbox>
        <Checkbox checked={showsTime} onChange={setShowsTime}>
          Times
        </Checkbox>
        <Checkbox checked={wraps} onChange={setWraps}>
          Wrap
        </Checkbox>
      </div>
      {isOld && error ? (
        <Notice tone="warn" title="Not live: these lines were read earlier" actions={retry}>
          {error.message} {isPassing(error) ? "Keelyard keeps trying." : error.action}
        </Notice>
      ) : previous && error?.code === "not-found" ? (
        <Notice tone="info" title={error.message} actions={!isGone && current} />
      ) : (
        <ErrorNotice error={error} actions={retry} />
      )}
      {latest && <Problems problems={latest.problems} />}
      {(!page || isOld) && !error && <Waiting>Opening the log…</Waiting>}
      {page && latest && latest.matching === 0 && <p className="log-lines log-empty">{whyEmpty(latest)}</p>}
      {page && latest && latest.matching > 0 && (
        <LogView page={page} total={latest.matching} wraps={wraps} follows={offset === null} onMove={move}>
          {(line) => (
            <>
              {showsTime && line.at && (
                <time dateTime={line.at} title={line.at}>{`${TIME.format(Date.parse(line.at))} `}</time>
              )}
              {sourceOf(line) && (
                <span
                  className="log-source"
                  title={`${line.pod}/${line.container}`}
                >{`${sourceOf(line)} `}</span>
              )}
              <LogText text={line.text} search={page.query.search} />
            </>
          )}
        </LogView>
      )}
      {page && latest && (
        <footer className="row wrap sub figure">
          <span className="grow">{summary(latest, page.query.search !== "")}</span>
          {!isGone && tail !== null && latest.kept >= TAIL && latest.dropped === 0 && (
            <LinkButton onClick={() => setTail(null)}>Load earlier lines</LinkButton>
          )}
          {!isGone && latest.ended && !previous && <LinkButton onClick={reopen}>Read again</LinkButton>}
        </footer>
      )}
    </div>
  );
}

function Problems({ problems }: Pick<LogSlice, "problems">) {
  if (problems.length === 0) return null;
  return (
    <ul className="log-problems selectable" aria-label="Problems" ref={scrollsByKeyboard}>
      {problems.map(([source, { message, action }]) => (
        <li key={source}>
          <span className="strong">{source}</span> {message} <span className="muted">{action}</span>
        </li>
      ))}
    </ul>
  );
}

function whyEmpty({ kept, ended, problems }: LogSlice): string {
  if (kept > 0) return "No line matches.";
  if (problems.length > 0) return "No lines could be read.";
  return ended ? "The log is empty." : "No lines yet.";
}

function summary({ matching, kept, dropped, ended }: LogSlice, isSearch: boolean): string {
  const parts = [
    isSearch ? `${formatNumber(matching)} of ${count(kept, "line")}` : count(kept, "line"),
    dropped > 0 && `${count(dropped, "older line")} dropped to save memory`,
    ended && "the log has ended",
  ];
  return parts.filter(Boolean).join(" · ");
}
