import { Price } from "../components/Price";
import type { PriceItem } from "../ipc";
import { formatNumber } from "../lib/format";
import "./cloud.css";

export function PriceItems({ items }: { items: PriceItem[] }) {
  // Where nothing has a price, the total says so once.
  const isPriced = items.some(({ monthly }) => monthly);
  return (
    <ul className="price-items" aria-label="Price items">
      {[...items.entries()].map(([index, { title, quantity, monthly }]) => (
        <li key={index} className="row">
          <span className="quantity numeric muted">{formatNumber(quantity)} ×</span>
          <span className="grow breaks">{title}</span>
          {isPriced && <Price money={monthly} />}
        </li>
      ))}
    </ul>
  );
}

/** "4 CPU cores · 8 GiB memory", from the estimate of a cloud without prices. */
export const describeTotals = (items: PriceItem[]): string =>
  items.map(({ quantity, title }) => `${formatNumber(quantity)} ${title}`).join(" · ");
