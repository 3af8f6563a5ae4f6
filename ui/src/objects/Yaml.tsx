import { Eye, EyeOff } from "lucide-react";
import { Button } from "../components/Button";
import { Empty, Waiting } from "../components/Notice";
import { call, type ObjectRef } from "../ipc";
import { useDraft } from "./drafts";
import { Editing } from "./Editing";
import { formatRead, Staleness } from "./Staleness";
import { isSecret } from "./subject";
import { useLive } from "./useLive";
import { YamlText } from "./YamlText";

type Props = {
  object: ObjectRef;
  /** Otherwise only a draft is shown, so that its text can still be copied. */
  isThere: boolean;
  /** The panel already says that the cluster cannot be read. */
  isExplained: boolean;
  revealed: boolean;
  onReveal: (revealed: boolean) => void;
  onEdited: () => void;
};

export function Yaml(props: Props) {
  const { object, isThere, revealed, onReveal, onEdited } = props;
  const draft = useDraft(object);
  if (!draft) return isThere && <Reading key={String(revealed)} {...props} />;
  if (revealed || !isSecret(object)) return <Editing draft={draft} onEnd={onEdited} />;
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
