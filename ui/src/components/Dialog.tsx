import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { scrollsByKeyboard } from "../lib/focus";
import { Button } from "./Button";
import { Form } from "./Field";

type ModalProps = {
  className: string;
  /** A click outside closes it: for what holds no input worth keeping. */
  light?: boolean;
  /** Escape is for what is inside, and does not close it. */
  keepsEscape?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** Traps the focus while it is mounted, and gives it back afterwards. */
export function Modal({ className, light, keepsEscape, onClose, children }: ModalProps) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's own overlay injects a style element, which the content security policy forbids. */}
        <div className="backdrop">
          <Radix.Content
            className={className}
            aria-describedby={undefined}
            onEscapeKeyDown={(event) => keepsEscape && event.preventDefault()}
            onInteractOutside={(event) => !light && event.preventDefault()}
            onCloseAutoFocus={() => {
              const focusIsLost = document.activeElement === document.body;
              if (focusIsLost && opener instanceof HTMLElement) opener.focus();
            }}
          >
            {children}
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

type Props = {
  title: string;
  wide?: boolean;
  onClose: () => void;
  onSubmit?: () => void;
  /** The label of the button that closes it. */
  dismiss?: string;
  /** The buttons after that one. */
  actions?: ReactNode;
  children: ReactNode;
};

export function Dialog({ title, wide, onClose, onSubmit, dismiss = "Cancel", actions, children }: Props) {
  return (
    <Modal className={wide ? "dialog wide" : "dialog"} onClose={onClose}>
      <Form onSubmit={() => onSubmit?.()}>
        <Radix.Title>{title}</Radix.Title>
        <div ref={scrollsByKeyboard} className="dialog-body stack">
          {children}
        </div>
        <footer>
          <Button onClick={onClose}>{dismiss}</Button>
          {actions}
        </footer>
      </Form>
      <div className="dialog-close">
        <Button variant="ghost" small icon={X} aria-label="Close" tabIndex={-1} onClick={onClose} />
      </div>
    </Modal>
  );
}
