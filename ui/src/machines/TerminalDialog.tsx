import { Dialog as Radix } from "radix-ui";
import { useEffect, useState } from "react";
import { Button } from "../components/Button";
import { Modal } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { type AppError, asAppError, type ClusterId } from "../ipc";

type Props = { id: ClusterId; machine: string; onClose: () => void };

export function TerminalDialog({ id, machine, onClose }: Props) {
  const [screen, setScreen] = useState<HTMLElement | null>(null);
  const [state, setState] = useState("Connecting…");
  const [error, setError] = useState<AppError | null>(null);

  useEffect(() => {
    if (!screen) return;
    const closed = new AbortController();
    const onOpen = () => setState("Type exit, or close this, to end the session.");
    // Loaded on demand: it is a large part of the bundle.
    import("./terminal")
      .then(({ runTerminal }) => runTerminal({ screen, id, machine, onOpen, closed: closed.signal }))
      .catch((cause) => setError(asAppError(cause)))
      .finally(() => setState("The session has ended."));
    return () => closed.abort();
  }, [screen, id, machine]);

  return (
    <Modal className="dialog terminal-dialog" keepsEscape onClose={onClose}>
      <header className="row">
        <Radix.Title className="clip">{machine}</Radix.Title>
        <span className="muted grow" role="status">
          {state}
        </span>
        <Button onClick={onClose}>Close</Button>
      </header>
      <ErrorNotice error={error} />
      <div className="terminal-frame">
        <div ref={setScreen} />
      </div>
    </Modal>
  );
}
