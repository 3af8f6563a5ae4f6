import type { Money } from "../ipc";
import { formatMoney, NO_PRICE } from "../lib/money";

/** `perMonth` is for where no heading says so. */
export function Price({ money, perMonth }: { money: Money | null; perMonth?: boolean }) {
  if (!money) return <span className="faint">{NO_PRICE}</span>;
  return (
    <span className="figure">
      {formatMoney(money)}
      {perMonth && <span className="per-month"> a month</span>}
    </span>
  );
}
