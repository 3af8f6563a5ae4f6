import { Price } from "../components/Price";
import type { Estimate } from "../ipc";
import { formatNumber } from "../lib/format";
import "./cloud.css";

export function PriceItems({ estimate: { items, note } }: { estimate: Estimate }) {
  return (
    <div className="price-items">
      <ul aria-label="Price items">
        {[...items.entries()].map(([index, { title, quantity, monthly }]) => (
          <li key={index} className="row">
            <span className="quantity numeric muted">{formatNumber(quantity)} ×</span>
            <span className="grow breaks">{title}</span>
            <Price money={monthly} />
          </li>
        ))}
      </ul>
      {note && <p className="sub">{note}</p>}
    </div>
  );
}
