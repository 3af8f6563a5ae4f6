import type { ReactNode } from "react";
import { Price } from "../components/Price";
import type { Estimate, Review } from "../ipc";
import { formatChange, NO_PRICE, signOf } from "../lib/money";
import { describeTotals, PriceItems } from "./PriceItems";

type Props = { review: Review; isChange: boolean; itemised: boolean; isUnbilled: boolean };

/** What agreeing to a plan will cost. */
export function ReviewPrice({
  review: { estimate, monthlyBefore, monthlyChange },
  isChange,
  itemised,
  isUnbilled,
}: Props) {
  if (!estimate) return null;
  if (isUnbilled) return <Size estimate={estimate} isChange={isChange} />;
  const compares = isChange && Boolean(monthlyBefore ?? estimate.monthly);
  return (
    <section className="card review-price" aria-label="Monthly price">
      <div>
        <dl>
          {compares && (
            <Figure title="Now">
              <Price money={monthlyBefore} />
            </Figure>
          )}
          <Figure title={compares ? "Afterwards" : "Monthly price"}>
            <Price money={estimate.monthly} />
          </Figure>
          {compares && (
            <Figure title="Difference a month">
              {!monthlyChange && <span className="faint">{NO_PRICE}</span>}
              {monthlyChange && (signOf(monthlyChange) === 0 ? "None" : formatChange(monthlyChange))}
            </Figure>
          )}
        </dl>
        {estimate.aside && <p className="figure">{estimate.aside}</p>}
        <p className="sub">
          {estimate.note}
          {compares && " What the cluster's controllers have ordered is in neither figure."}
        </p>
      </div>
      {itemised && <PriceItems items={estimate.items} />}
    </section>
  );
}

/** Where nothing is billed, what counts is the room that it takes. */
function Size({ estimate: { items }, isChange }: { estimate: Estimate; isChange: boolean }) {
  if (items.length === 0) return null;
  return (
    <section className="card review-price size" aria-label="Size">
      <dl>
        <Figure title={isChange ? "Size afterwards" : "Size"}>{describeTotals(items)}</Figure>
      </dl>
    </section>
  );
}

function Figure({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <dt className="sub">{title}</dt>
      <dd className="large-figure">{children}</dd>
    </div>
  );
}
