import type { ReactNode } from "react";
import { Price } from "../components/Price";
import type { Review } from "../ipc";
import { formatChange, NO_PRICE, signOf } from "../lib/money";
import { PriceItems } from "./PriceItems";

type Props = { review: Review; isChange: boolean; itemised: boolean };

/** What agreeing to a plan will cost. */
export function ReviewPrice({
  review: { estimate, monthlyBefore, monthlyChange },
  isChange,
  itemised,
}: Props) {
  if (!estimate) return null;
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
        <p className="sub">
          {estimate.note}
          {compares && " What the cluster's controllers have ordered is in neither figure."}
        </p>
      </div>
      {itemised && <PriceItems items={estimate.items} />}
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
