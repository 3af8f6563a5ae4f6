import { useState, useSyncExternalStore } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { TextField } from "../components/Field";
import { type NameQuestion, openQuestion, questionsChanged } from "../ipc/names";

/** Asks for a production cluster's name whenever a command needs it. */
export function NameHost() {
  const question = useSyncExternalStore(questionsChanged.subscribe, openQuestion);
  return question && <Prompt key={question.id} question={question} />;
}

function Prompt({ question: { name, what, answer } }: { question: NameQuestion }) {
  const [typed, setTyped] = useState("");
  const isRight = typed.trim() === name;
  return (
    <Dialog
      title="Change a production cluster?"
      onClose={() => answer(null)}
      onSubmit={() => isRight && answer(typed)}
      actions={
        <Button type="submit" variant="danger" disabled={!isRight}>
          Confirm
        </Button>
      }
    >
      {what && <p className="breaks strong">{what}</p>}
      <p className="breaks">
        <code>{name}</code> is marked as production, so each change to it asks for its name.
      </p>
      <TextField label="Type the production cluster's name" value={typed} onChange={setTyped} />
    </Dialog>
  );
}
