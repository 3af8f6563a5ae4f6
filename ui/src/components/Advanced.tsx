import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

type Props = { inUse: number; hasFault: boolean; className: string; children: ReactNode };

/** Fields that most people leave alone. It opens by itself to show a fault. */
export function Advanced({ inUse, hasFault, className, children }: Props) {
  const [open, setOpen] = useState(false);
  if (!open && hasFault) setOpen(true);
  return (
    <>
      <button type="button" className="disclosure" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span>Advanced</span>
        {inUse > 0 && <span className="faint">{inUse} set</span>}
      </button>
      <div hidden={!open}>
        <div className={className}>{children}</div>
      </div>
    </>
  );
}
