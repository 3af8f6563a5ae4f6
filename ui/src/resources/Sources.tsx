import { History, Inbox, Lock, Radio, SearchX, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Remedy } from "../cluster/Remedies";
import { type Look, State } from "../components/Badges";
import { Button, Spinner } from "../components/Button";
import { Empty, Notice, Waiting } from "../components/Notice";
import { type AppError, type ClusterId, type TableSlice, type TableSource, useReply } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { count, formatMoment, formatNumber, formatRelative } from "../lib/format";
import { isLoading } from "./feed";
import type { LiveTable } from "./useTable";

/** More troubled clusters than this are folded into one notice. */
const TOLD_APART = 2;

type Trouble = { cluster: ClusterId; title: ReactNode; error: AppError | null };

function ageOf(since: string): string {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(since)) / 1000));
  return seconds < 60 ? `${seconds} s ago` : formatRelative(since, Date.now());
}

function troubleOf({ cluster, name, freshness }: TableSource): Trouble[] {
  if (freshness.state === "failed")
    return [{ cluster, title: `No rows from ${name}`, error: freshness.error }];
  if (freshness.state !== "stale") return [];
  const title = (
    <>
      The rows of {name} are stale: last live{" "}
      {/* A screen reader would otherwise read the notice out every second. */}
      <time dateTime={freshness.since} title={formatMoment(freshness.since)} aria-live="off">
        {ageOf(freshness.since)}
      </time>
    </>
  );
  return [{ cluster, title, error: freshness.error }];
}

const causeOf = (error: AppError | null) =>
  error ? `${error.message} ${error.action}` : "Keelyard is connecting again.";

/** Why a table of one cluster, or any table as a whole, has no rows. */
export function failureOf({ slice, error }: LiveTable): AppError | null {
  const only = slice?.sources.length === 1 ? slice.sources[0]?.freshness : undefined;
  return only?.state === "failed" ? only.error : error;
}

/** Says of each cluster that is not live since when, and why. */
export function Troubles({ table }: { table: LiveTable }) {
  const [unfolded, setUnfolded] = useState(false);
  const troubles = failureOf(table) ? [] : (table.slice?.sources.flatMap(troubleOf) ?? []);
  if (troubles.length <= TOLD_APART) {
    return troubles.map(({ cluster, title, error }) => (
      <Notice key={cluster} tone="warn" title={title} actions={signInFor(cluster, error)}>
        {causeOf(error)}
      </Notice>
    ));
  }
  const fold = (
    <Button small aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
      {unfolded ? "Hide" : "Show which"}
    </Button>
  );
  return (
    <Notice
      tone="warn"
      title={`The rows of ${count(troubles.length, "cluster")} are stale or missing`}
      actions={fold}
    >
      {unfolded && (
        <ul className="trouble-list" aria-label="Stale or missing" ref={scrollsByKeyboard}>
          {troubles.map(({ cluster, title, error }) => (
            <li key={cluster}>
              <span className="strong">{title}.</span> {causeOf(error)}
            </li>
          ))}
        </ul>
      )}
    </Notice>
  );
}

function signInFor(id: ClusterId | undefined, error: AppError | null): ReactNode {
  return id && (error?.code === "needs-sign-in" || error?.code === "unauthorized") && <SignIn id={id} />;
}

function SignIn({ id }: { id: ClusterId }) {
  const cluster = useReply("cluster_get", { id }).data;
  return cluster && <Remedy cluster={cluster} health="needs-sign-in" />;
}

type NoRowsProps = { table: LiveTable; title: string; namespace: string | null; onClear: () => void };

/** What stands in the place of the rows. */
export function NoRows({ table, title, namespace, onClear }: NoRowsProps) {
  const { slice, busy } = table;
  const failure = failureOf(table);
  if (failure) {
    const isRefused = failure.code === "forbidden";
    return (
      <Empty
        icon={isRefused ? Lock : TriangleAlert}
        title={isRefused ? "Not allowed" : `${title} cannot be listed`}
        actions={signInFor(slice?.sources[0]?.cluster, failure)}
      >
        {causeOf(failure)}
      </Empty>
    );
  }
  if (!slice && !busy) return <Empty icon={Inbox} title="Choose one or more clusters" />;
  if (!slice || isLoading(slice)) return <Waiting>Listing {title}…</Waiting>;
  if (slice.total > 0) {
    return (
      <Empty
        icon={SearchX}
        title="Nothing matches"
        actions={<Button onClick={onClear}>Clear filters</Button>}
      />
    );
  }
  if (liveCount(slice) === 0) {
    return (
      <Empty icon={TriangleAlert} title="No rows could be read yet">
        Rows show here as soon as they can be listed.
      </Empty>
    );
  }
  return (
    <Empty icon={Inbox} title={`No ${title}${namespace ? ` in ${namespace}` : ""}`}>
      New ones show here as they are created.
    </Empty>
  );
}

const liveCount = ({ sources }: TableSlice) =>
  sources.filter(({ freshness }) => freshness.state === "live").length;

function freshnessLook(slice: TableSlice): Look {
  const [live, all] = [liveCount(slice), slice.sources.length];
  if (live === all) return { word: "Live", icon: Radio, tone: "good" };
  return { word: live === 0 ? "Not live" : `${live} of ${all} clusters live`, icon: History, tone: "warn" };
}

/** How many rows there are, and whether they are live. */
export function Counts({ slice }: { slice: TableSlice }) {
  const { matching, total } = slice;
  return (
    <>
      {isLoading(slice) ? (
        <span className="state busy">
          <Spinner /> Loading…
        </span>
      ) : (
        <State look={freshnessLook(slice)} />
      )}
      {(total > 0 || liveCount(slice) > 0) && (
        <span className="figure">
          {matching !== total && `${formatNumber(matching)} of `}
          {count(total, "row")}
        </span>
      )}
    </>
  );
}
