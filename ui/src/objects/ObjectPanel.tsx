import { Lock, Maximize2, Minimize2, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { Tag } from "../components/Badges";
import { Button } from "../components/Button";
import { CopyButton } from "../components/Code";
import { Empty, ErrorNotice, Notice, Waiting } from "../components/Notice";
import { toastError } from "../components/Toasts";
import { call, type ObjectDetails, type ObjectRef, type ObjectVerb, useAction, useReply } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { displayName } from "../lib/format";
import { MarkTags } from "../marks/MarkTags";
import { Logs } from "../pods/Logs";
import { ActionDialog } from "./ActionDialog";
import { Controls } from "./Controls";
import { Details } from "./Details";
import { dropUntouchedDraft, keepDraft, useDraftState } from "./drafts";
import { formatRead, Staleness } from "./Staleness";
import { isSecret, placeOf, resourceOf } from "./subject";
import { useControls } from "./useControls";
import { isStale, useLive } from "./useLive";
import { Yaml } from "./Yaml";
import "./objects.css";

type Props = { object: ObjectRef; onClose: () => void };
type View = { tab: string; full: boolean };

/** One object: its details, its YAML, its logs, and what can be done to it. */
export function ObjectPanel({ object, onClose }: Props) {
  // The view goes along from row to row. All else starts anew, so what was revealed hides again.
  const [view, setView] = useState<View>({ tab: "details", full: false });

  function onKeyDown(event: KeyboardEvent) {
    const { target, currentTarget } = event;
    if (event.key !== "Escape" || !(target instanceof Element)) return;
    event.stopPropagation();
    // React lets a dialog's keys rise to here, though it is drawn elsewhere.
    if (event.defaultPrevented || !currentTarget.contains(target)) return;
    if (target.closest("input, select, [data-editing='true']")) return;
    if (view.full) setView({ ...view, full: false });
    else onClose();
  }

  return (
    <aside className="object-panel" aria-label="Object" data-full={view.full} onKeyDown={onKeyDown}>
      <Shown
        key={`${placeOf(object)} ${object.uid}`}
        object={object}
        view={view}
        onView={setView}
        onClose={onClose}
      />
    </aside>
  );
}

function Shown({ object, view, onView, onClose }: Props & { view: View; onView: (view: View) => void }) {
  const live = useLive(() => call("object_details", { object }));
  const cluster = useReply("cluster_get", { id: object.cluster }).data;
  const controls = useControls(object, live);
  const draft = useDraftState(object);
  const [uid, setUid] = useState(object.uid);
  const [revealed, setRevealed] = useState(false);
  // A dialog acts on the object as it was shown when the dialog opened.
  const [action, setAction] = useState<{ verb: ObjectVerb; details: ObjectDetails } | null>(null);
  const yamlTab = useRef<HTMLButtonElement>(null);
  const [opened] = useState(object);
  useEffect(() => () => dropUntouchedDraft(opened), [opened]);

  const read = live.last?.data;
  if (uid === null && read?.object.uid) setUid(read.object.uid);
  const isGone = live.error?.code === "not-found";
  const isReplaced = !isGone && read !== undefined && uid !== null && read.object.uid !== uid;
  const details = isReplaced ? undefined : read;
  // A replaced pod's last lines stay until the user moves on.
  const [lastShown, setLastShown] = useState(details);
  if (details && details !== lastShown) setLastShown(details);
  const kind = read?.kind ?? resourceOf(object);

  function showTab(tab: string) {
    setRevealed(false);
    onView({ ...view, tab });
  }

  const edit = useAction(
    (shown: ObjectRef) => call("object_yaml", { object: shown, reveal: isSecret(shown) }),
    { onError: toastError },
  );

  function showEditor() {
    onView({ ...view, tab: "yaml" });
    setRevealed(true);
  }

  function onControl(verb: ObjectVerb) {
    if (!details) return;
    if (verb !== "edit") return setAction({ verb, details });
    if (draft !== "none") return showEditor();
    // This callback, unlike an action's own, is left out once another object is shown.
    edit.mutate(details.object, {
      onSuccess: ({ text }, shown) => {
        keepDraft({ object: shown, base: text, text });
        showEditor();
        edit.reset();
      },
    });
  }

  const logs = controls.data?.find(({ verb }) => verb === "logs");
  const hasLogs = logs !== undefined || (view.tab === "logs" && controls.isPending);
  const tab = view.tab === "logs" && !hasLogs ? "details" : view.tab;
  const waiting = !read && !live.error && <Waiting />;

  return (
    <>
      <header className="object-header">
        <div className="row tight">
          <Tag>{kind}</Tag>
          <h2 className="breaks selectable" title={object.name}>
            {object.name}
          </h2>
          <CopyButton text={object.name} label="Copy the name" />
          <div className="row tight push">
            <Button
              variant="ghost"
              small
              icon={view.full ? Minimize2 : Maximize2}
              aria-label={view.full ? "Show the table again" : "Fill the page"}
              onClick={() => onView({ ...view, full: !view.full })}
            />
            <Button variant="ghost" small icon={X} aria-label="Close the panel" onClick={onClose} />
          </div>
        </div>
        <div className="row wrap sub object-places">
          {object.namespace && (
            <span className="clip" title={object.namespace}>
              Namespace <span className="object-place">{object.namespace}</span>
            </span>
          )}
          {cluster && (
            <>
              <span className="clip" title={displayName(cluster)}>
                Cluster <span className="object-place">{displayName(cluster)}</span>
              </span>
              <MarkTags cluster={cluster} />
            </>
          )}
        </div>
        {!isGone && !isReplaced && (
          <Controls
            controls={details ? (controls.data ?? []) : []}
            details={details}
            busy={edit.isPending ? "edit" : undefined}
            onChoose={onControl}
          />
        )}
      </header>
      <Tabs.Root className="step" value={tab} onValueChange={showTab}>
        <Tabs.List className="tabs" aria-label="Views of the object">
          <Tabs.Trigger value="details">Details</Tabs.Trigger>
          <Tabs.Trigger ref={yamlTab} value="yaml">
            YAML {draft === "changed" && <Tag tone="warn">Unsaved</Tag>}
          </Tabs.Trigger>
          {hasLogs && <Tabs.Trigger value="logs">Logs</Tabs.Trigger>}
        </Tabs.List>
        <div className="object-notices" ref={scrollsByKeyboard}>
          {isGone && (
            <Notice tone="warn" title={`${object.name} is gone`}>
              The cluster no longer has it.
              {live.last && ` It was last read at ${formatRead(live.last.at)}.`}
            </Notice>
          )}
          {isReplaced && (
            <Notice
              tone="warn"
              title={`${object.name} was replaced`}
              actions={
                <Button
                  small
                  onClick={() => {
                    dropUntouchedDraft(object);
                    setUid(read.object.uid);
                    setRevealed(false);
                  }}
                >
                  Show the new one
                </Button>
              }
            >
              It was deleted, and another {kind} has its name.
            </Notice>
          )}
          {!isGone && <Staleness live={live} />}
          {!live.error && details && <ErrorNotice error={controls.error} />}
        </div>
        <Tabs.Content value="details" className="object-details" data-stale={isStale(live)}>
          {waiting}
          {details && <Details details={details} />}
        </Tabs.Content>
        <Tabs.Content value="yaml" className="step" tabIndex={-1}>
          <Yaml
            key={uid}
            object={object}
            uid={uid}
            isThere={!isGone && !isReplaced}
            isExplained={live.error !== null || live.overdue}
            revealed={revealed}
            onReveal={setRevealed}
            onEdited={() => {
              setRevealed(false);
              yamlTab.current?.focus();
            }}
          />
        </Tabs.Content>
        <Tabs.Content value="logs" className="step" tabIndex={-1}>
          {waiting}
          {logs?.refusal && (
            <Empty icon={Lock} title="Its logs cannot be shown">
              {logs.refusal}
            </Empty>
          )}
          {lastShown && logs?.refusal === null && (
            <Logs key={uid} details={lastShown} isGone={isGone || isReplaced} />
          )}
        </Tabs.Content>
      </Tabs.Root>
      {action && (
        <ActionDialog
          {...action}
          cluster={cluster ? displayName(cluster) : object.cluster}
          onClose={() => setAction(null)}
        />
      )}
    </>
  );
}
