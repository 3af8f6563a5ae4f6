import { Eye, EyeOff } from "lucide-react";
import { Button } from "../components/Button";
import { Empty, Notice, Waiting } from "../components/Notice";
import { call, type ObjectRef } from "../ipc";
import { type Draft, dropDraft, useDraft } from "./drafts";
import { Editing } from "./Editing";
import { formatRead, Staleness } from "./Staleness";
import { isSecret } from "./subject";
import { useLive } from "./useLive";
import { YamlText } from "./YamlText";

type Props = {
  object: ObjectRef;
  /** Of the object that the panel shows, once that is known. */
  uid: string | null;
  /** Otherwise only a draft is shown, so that its text can still be copied. */
  isThere: boolean;
  /** The panel already says that the cluster cannot be read. */
  isExplained: boolean;
  revealed: boolean;
  onReveal: (revealed: boolean) => void;
  onEdited: () => void;
};

export function Yaml(props: Props) {
  const { object, uid, isThere, revealed, onReveal, onEdited } = props;
  const draft = useDraft(object);
  if (!draft) return isThere && <Reading key={String(revealed)} {...props} />;
  if (revealed || !isSecret(object)) {
    const isOfAnother = isThere && uid !== null && draft.object.uid !== uid;
    return isOfAnother ? (
      <LeftOver draft={draft} onEnd={onEdited} />
    ) : (
      <Editing draft={draft} onEnd={onEdited} />
    );
  }
  const resume = (
    <Button icon={Eye} onClick={() => onReveal(true)}>
      Reveal and go on
    </Button>
  );
  return (
    <Empty icon={EyeOff} title="Your edit is kept" actions={resume}>
      It is hidden, because it holds this Secret's values.
    </Empty>
  );
}

/** An edit of an object whose name another has taken. */
function LeftOver({ draft, onEnd }: { draft: Draft; onEnd: () => void }) {
  function discard() {
    onEnd();
    dropDraft(draft.object);
  }
  return (
    <>
      <div className="object-notices">
        <Notice
          tone="warn"
          title={`This edit is of an earlier ${draft.object.name}`}
          actions={
            <Button small onClick={discard}>
              Discard
            </Button>
          }
        >
          That one was deleted, so the edit cannot be saved. Copy what you need, then discard it.
        </Notice>
      </div>
      <YamlText text={draft.text} />
    </>
  );
}

function Reading({ object, isExplained, revealed, onReveal }: Props) {
  const live = useLive(() => call("object_yaml", { object, reveal: revealed && isSecret(object) }));
  return (
    <>
      <div className="object-notices">
        {!isExplained && <Staleness live={live} />}
        {!live.last && !live.error && <Waiting />}
      </div>
      {live.last && (
        <YamlText text={live.last.data.text}>
          {isSecret(object) && (
            <Button small icon={revealed ? EyeOff : Eye} onClick={() => onReveal(!revealed)}>
              {revealed ? "Hide values" : "Reveal values"}
            </Button>
          )}
          <span className="sub clip">
            {live.last.data.hidden ? "Its values are left out." : `Read at ${formatRead(live.last.at)}.`}
          </span>
        </YamlText>
      )}
    </>
  );
}
