import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { Button } from "../components/Button";
import { Modal } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { type AppError, asAppError, type ClusterId, call, type TerminalId, type TerminalSize } from "../ipc";
import "./machines.css";

type Props = { id: ClusterId; machine: string; onClose: () => void };

export function TerminalDialog({ id, machine, onClose }: Props) {
  const open = useCallback(
    (size: TerminalSize) => call("terminal_open", { id, machine, size }),
    [id, machine],
  );
  return <SessionDialog title={machine} open={open} onClose={onClose} />;
}

type SessionProps = {
  title: string;
  /** Another function ends the session and starts a new one. */
  open: (size: TerminalSize) => Promise<TerminalId>;
  controls?: ReactNode;
  onClose: () => void;
};

/** A terminal that fills the window. */
export function SessionDialog({ title, open, controls, onClose }: SessionProps) {
  const [screen, setScreen] = useState<HTMLElement | null>(null);
  const [state, setState] = useState("");
  const [error, setError] = useState<AppError | null>(null);
  const close = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (!screen) return;
    const closed = new AbortController();
    setState("Connecting…");
    setError(null);
    const onOpen = () => setState("Type exit, or close this, to end the session.");
    const onEnd = (failure: AppError | null) => {
      if (closed.signal.aborted) return;
      setError(failure);
      setState("The session has ended.");
      // The terminal keeps Tab for itself.
      close.current?.focus();
    };
    // Loaded on demand: it is a large part of the bundle.
    import("./terminal")
      .then(({ runTerminal }) => runTerminal({ screen, open, onOpen, closed: closed.signal }))
      .then(() => null, asAppError)
      .then(onEnd);
    return () => closed.abort();
  }, [screen, open]);

  // The user has dismissed the question for a production cluster's name.
  const isDeclined = error?.code === "cancelled";
  useEffect(() => {
    if (isDeclined) onClose();
  }, [isDeclined, onClose]);

  return (
    <Modal className="dialog terminal-dialog" keepsEscape onClose={onClose}>
      <header className="row">
        <Radix.Title className="clip">{title}</Radix.Title>
        <span className="muted grow" role="status">
          {state}
        </span>
        {controls}
        <Button ref={close} onClick={onClose}>
          Close
        </Button>
      </header>
      <ErrorNotice error={isDeclined ? null : error} />
      <div className="terminal-frame">
        <div ref={setScreen} />
      </div>
    </Modal>
  );
}
