import {
  CircleCheck,
  CircleDashed,
  CircleX,
  LoaderCircle,
  ShieldQuestionMark,
  TriangleAlert,
} from "lucide-react";
import type { MouseEvent } from "react";
import { type Look, Name, State, Tag } from "../components/Badges";
import { Button } from "../components/Button";
import { Checkbox } from "../components/Choices";
import { Output } from "../components/Code";
import { FieldError } from "../components/Field";
import { focusFirstField } from "../lib/focus";
import { CREDENTIAL_KINDS } from "../lib/format";
import { ConsentDetails, READS_FILES, RUNS_A_PROGRAM } from "./Consent";
import { type ImportSession, needsConsent, type Row } from "./session";

type Props = { session: ImportSession; row: Row };

/** For a button that goes once it is pressed: the row's box takes over the focus. */
const stayingInRow = (act: () => void) => (event: MouseEvent) => {
  focusFirstField(event.currentTarget.closest(".list-row"));
  act();
};

export function ContextRow({ session, row, showOrigin }: Props & { showOrigin: boolean }) {
  const { candidate, test, ticked } = row;
  const { endpoint, existing } = candidate;
  const error = candidate.problem ?? (test.state === "failed" ? test.error : null);
  const below = [
    endpoint?.server,
    endpoint && CREDENTIAL_KINDS[endpoint.credential.kind],
    showOrigin && candidate.origin,
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <div className="list-row">
      <div className="row context-head">
        <Checkbox
          checked={ticked}
          disabled={!session.canTick(row)}
          onChange={(next) => session.tick([row], next)}
        >
          <span className="grow">
            <span className="row tight">
              <span className="strong clip">
                <Name text={candidate.context} />
              </span>
              {candidate.current && <Tag>Current</Tag>}
              {existing?.changed && !session.replace && (
                <Tag tone="accent" title={existing.name}>
                  {existing.name === candidate.context ? "Update" : `Updates ${existing.name}`}
                </Tag>
              )}
            </span>
            <span className="sub clip" title={below}>
              {below}
            </span>
          </span>
        </Checkbox>
        <Outcome session={session} row={row} />
      </div>
      <div className="context-more stack">
        {error && <FieldError error={error} />}
        {ticked &&
          candidate.warnings.map((warning) => (
            <p key={warning} className="warning">
              <TriangleAlert />
              {warning}
            </p>
          ))}
        {ticked && needsConsent(row) && (
          <div className="ask stack">
            <p>
              {candidate.exec && RUNS_A_PROGRAM} {candidate.files.length > 0 && READS_FILES} Allow this only
              if you trust where the kubeconfig came from.
            </p>
            <ConsentDetails exec={candidate.exec} files={candidate.files} />
            <div>
              <Button variant="primary" small onClick={stayingInRow(() => session.agree([row]))}>
                {session.skipsTests ? "Allow" : "Allow and test"}
              </Button>
            </div>
          </div>
        )}
        {test.state !== "passed" && <Output lines={row.output} />}
      </div>
    </div>
  );
}

const LOOKS = {
  unusable: { word: "Cannot be used", icon: CircleX, tone: "bad" },
  consent: { word: "Needs your consent", icon: ShieldQuestionMark, tone: "warn" },
  untested: { word: "Not tested", icon: CircleDashed, tone: "idle" },
  queued: { word: "Waiting", icon: CircleDashed, tone: "idle" },
  running: { word: "Testing…", icon: LoaderCircle, tone: "busy" },
  passed: { word: "Works", icon: CircleCheck, tone: "good" },
  failed: { word: "Failed", icon: CircleX, tone: "bad" },
} satisfies Record<string, Look>;

function Outcome({ session, row }: Props) {
  const { candidate, test } = row;
  if (candidate.problem) return <State look={LOOKS.unusable} />;
  if (row.saved) return <span className="muted">Saved</span>;
  if (!session.canTick(row))
    return <span className="muted clip outcome">Already connected as {candidate.existing?.name}</span>;
  if (!row.ticked && test.state === "untested") return null;
  if (needsConsent(row)) return <State look={LOOKS.consent} />;
  const greeting =
    test.state === "passed" &&
    [test.greeting.version, test.greeting.user && `as ${test.greeting.user}`].filter(Boolean).join(" ");
  return (
    <div className="row outcome">
      {greeting && (
        <span className="muted clip" title={greeting}>
          {greeting}
        </span>
      )}
      <State look={LOOKS[test.state]} />
      {test.state === "running" && (
        <Button small onClick={stayingInRow(() => session.cancel(row))}>
          Cancel
        </Button>
      )}
      {row.ticked && (test.state === "failed" || test.state === "untested") && (
        <Button small onClick={stayingInRow(() => session.retest(row))}>
          {test.state === "failed" ? "Test again" : "Test"}
        </Button>
      )}
    </div>
  );
}
