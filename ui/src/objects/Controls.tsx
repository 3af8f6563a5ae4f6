import { useId } from "react";
import { Button } from "../components/Button";
import type { ObjectControl, ObjectDetails, ObjectVerb } from "../ipc";
import { isSecret } from "./subject";

// In this order. Logs have a tab instead.
const TITLES: [ObjectVerb, string][] = [
  ["edit", "Edit"],
  ["shell", "Shell"],
  ["forward", "Forward…"],
  ["scale", "Scale…"],
  ["restart", "Restart…"],
  ["cordon", "Cordon…"],
  ["uncordon", "Uncordon…"],
  ["drain", "Drain…"],
  ["delete", "Delete…"],
];

type Props = {
  controls: ObjectControl[];
  details?: ObjectDetails;
  busy?: ObjectVerb;
  onChoose: (verb: ObjectVerb) => void;
};

export function Controls({ controls, details, busy, onChoose }: Props) {
  return (
    <fieldset className="object-controls row tight wrap" aria-label="Controls">
      {TITLES.map(([verb, usual]) => {
        const control = controls.find((each) => each.verb === verb);
        if (!control) return null;
        const title = verb === "edit" && details && isSecret(details.object) ? "Reveal and edit" : usual;
        // A node has one of the two, and the focus stays on it when it turns into the other.
        const key = verb === "uncordon" ? "cordon" : verb;
        if (control.refusal) return <Refused key={key} title={title} refusal={control.refusal} />;
        return (
          <Button key={key} small busy={busy === verb} onClick={() => onChoose(verb)}>
            {title}
          </Button>
        );
      })}
    </fieldset>
  );
}

/** Not `disabled`, so that the keyboard reaches it, and with it the reason. */
function Refused({ title, refusal }: { title: string; refusal: string }) {
  const id = useId();
  return (
    <>
      <button type="button" className="button plain small refused" aria-disabled aria-describedby={id}>
        {title}
      </button>
      <span id={id} role="tooltip" className="popover refusal">
        {refusal}
      </span>
    </>
  );
}
