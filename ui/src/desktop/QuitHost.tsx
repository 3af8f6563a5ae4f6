import { useState } from "react";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { toastError } from "../components/Toasts";
import { call, type DesktopEvent, type QuitAnswer, useDesktopEvent } from "../ipc";
import { count } from "../lib/format";

type Question = Extract<DesktopEvent, { kind: "quit-asked" }>;

const send = (answer: QuitAnswer) => call("quit_answer", { answer }).catch(toastError);

/** `losses` are the page's own, a sentence each. */
export function QuitHost({ losses }: { losses: string[] }) {
  const [question, setQuestion] = useState<Question | null>(null);
  useDesktopEvent((event) => {
    if (event.kind !== "quit-asked") return;
    setQuestion(event);
    send("asking");
  });
  if (!question) return null;

  const { operations, working, forwards } = question;
  const all = forwards > 0 ? [...losses, `${count(forwards, "port forward")} would end.`] : losses;
  const answer = (chosen: QuitAnswer) => () => {
    setQuestion(null);
    send(chosen);
  };
  const [it, isRunning] = operations.length === 1 ? ["it", "is running"] : ["each", "are running"];
  return (
    <Dialog
      title={
        operations.length > 0
          ? `Quit while ${count(operations.length, "operation")} ${isRunning}?`
          : "Quit Keelyard?"
      }
      dismiss="Stay"
      onClose={() => setQuestion(null)}
      actions={
        <>
          <Button variant={working ? "plain" : "danger"} onClick={answer("now")}>
            Quit now
          </Button>
          {working && (
            <Button variant="primary" onClick={answer("finish")}>
              Finish in the background
            </Button>
          )}
        </>
      }
    >
      {operations.length > 0 && (
        <>
          <List label="Running operations" className="strong" items={operations} />
          <p>
            If you quit now, {it} stops where it is, and you can resume it at the next start. Whatever it has
            ordered at a cloud keeps running and stays billed.
          </p>
          {working && (
            <p>
              In the background, the window closes and Keelyard quits once the work is done. If something
              fails or needs an answer, the window comes back.
            </p>
          )}
        </>
      )}
      {all.length > 0 && <List label="What quitting ends" items={all} />}
    </Dialog>
  );
}

function List({ label, className = "", items }: { label: string; className?: string; items: string[] }) {
  return (
    <ul className={`bullets breaks ${className}`} aria-label={label}>
      {items.map((item) => (
        <li key={item}>{item}</li>
      ))}
    </ul>
  );
}
