import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { toast } from "../components/Toasts";
import { asAppError, confirmOnce, type EditPreview, useAction } from "../ipc";
import { scrollsByKeyboard } from "../lib/focus";
import { type Draft, dropDraft, keepDraft } from "./drafts";
import { Conflict, Review } from "./Review";
import { nameOf, unlessCancelled } from "./subject";
import { useClosing } from "./useClosing";
import { readAgain } from "./useLive";
import { YamlText } from "./YamlText";

/** Edit, review, save. The draft is touched only by typing, by a choice in a conflict, and by its end. */
export function Editing({ draft, onEnd }: { draft: Draft; onEnd: () => void }) {
  const { object } = draft;
  const signal = useClosing();
  const [send] = useState(() => confirmOnce({ what: `Edit ${nameOf(object)}`, signal }));
  const [shown, setShown] = useState<{ of: string; preview: EditPreview; again: boolean } | null>(null);
  const [discarding, setDiscarding] = useState(false);
  const isChanged = draft.text !== draft.base;

  function end() {
    onEnd();
    dropDraft(object);
  }

  async function preview({ base, text }: Draft, again = false) {
    setShown({ of: text, preview: await send("object_preview", { object, base, text }), again });
  }

  async function save(text: string) {
    try {
      await send("object_save", { object, text });
    } catch (cause) {
      if (asAppError(cause).code !== "conflict") throw cause;
      return preview(draft, true);
    }
    toast(`Saved ${object.name}`);
    end();
    readAgain();
  }

  const work = useAction((run: () => Promise<void>) => run());

  function back() {
    work.reset();
    setShown(null);
  }

  function rebase(base: string, text: string) {
    const next = { object, base, text };
    keepDraft(next);
    back();
    if (text !== base) work.mutate(() => preview(next));
  }

  function onType(text: string) {
    keepDraft({ ...draft, text });
    setShown(null);
  }

  // The user may have typed on while the server was asked. A review of the older text must not be saved.
  const outcome = shown?.of === draft.text ? shown.preview : undefined;
  const error = unlessCancelled(work.error);
  return (
    <>
      <YamlText text={draft.text} onChange={onType} hidden={outcome !== undefined}>
        <span className="sub clip">Editing. Esc, then Tab, leaves the text.</span>
      </YamlText>
      {outcome?.outcome === "ready" && <Review preview={outcome} again={shown?.again === true} />}
      {outcome?.outcome === "conflict" && (
        <Conflict
          fields={outcome.fields}
          onKeep={() => rebase(outcome.current, outcome.mine)}
          onRestart={() => rebase(outcome.current, outcome.current)}
        />
      )}
      <footer className="object-footer">
        {error && (
          <div className="object-refusal" ref={scrollsByKeyboard}>
            <ErrorNotice error={error} />
          </div>
        )}
        <div className="row end">
          {outcome ? (
            <Button disabled={work.isPending} onClick={back}>
              Back to the text
            </Button>
          ) : (
            <Button onClick={isChanged ? () => setDiscarding(true) : end}>
              {isChanged ? "Discard…" : "Stop editing"}
            </Button>
          )}
          {!outcome && (
            <Button
              variant="primary"
              disabled={!isChanged}
              busy={work.isPending}
              onClick={() => work.mutate(() => preview(draft))}
            >
              Review
            </Button>
          )}
          {outcome?.outcome === "ready" && (
            <Button
              variant="primary"
              disabled={outcome.diff.length === 0}
              busy={work.isPending}
              onClick={() => work.mutate(() => save(outcome.text))}
            >
              Save
            </Button>
          )}
        </div>
      </footer>
      {discarding && (
        <Dialog
          title={`Discard your edit of ${object.name}?`}
          dismiss="Keep editing"
          onClose={() => setDiscarding(false)}
          actions={
            <Button variant="danger" onClick={end}>
              Discard
            </Button>
          }
        >
          <p>It was not saved, and cannot be brought back.</p>
        </Dialog>
      )}
    </>
  );
}
