import { ChevronDown, type LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "../components/Button";

export type Opening = {
  open: boolean;
  onOpen: (open: boolean) => void;
  /** Puts the focus where work goes on once it has closed. */
  onDone: () => void;
};

type Props = Opening & {
  label: string;
  icon: LucideIcon;
  value: string;
  disabled?: boolean;
  children: ReactNode;
};

/** A button that shows a choice, and opens the list that changes it. */
export function Picker({ label, icon, value, disabled, open, onOpen, onDone, children }: Props) {
  return (
    <Popover.Root open={open} onOpenChange={onOpen}>
      <Popover.Trigger asChild>
        <Button icon={icon} title={value} disabled={disabled}>
          <span className="unseen">{label}</span> <span className="clip">{value}</span>
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover resource-picker"
          align="start"
          sideOffset={6}
          collisionPadding={8}
          aria-label={`Choose: ${label.toLowerCase()}`}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement === document.body) onDone();
          }}
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
