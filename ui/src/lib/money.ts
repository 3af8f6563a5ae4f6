import type { Money } from "../ipc";

export const NO_PRICE = "Price not available";

/** More places than any price list has. Sums are made in whole units of this size, so they are exact. */
const PLACES = 20;
const CENT = 10n ** BigInt(PLACES - 2);

function unitsOf({ amount }: Money): bigint {
  const [whole = "", fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(PLACES, "0").slice(0, PLACES));
}

export const signOf = (money: Money): number => Math.sign(Number(unitsOf(money)));

function format(units: bigint, currency: string, sign: "auto" | "exceptZero"): string {
  const cents = (units + (units < 0n ? -CENT : CENT) / 2n) / CENT;
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: sign };
  const amount = Number(cents) / 100;
  // The code comes from a cloud, and Intl throws on one that is not three letters.
  return /^[A-Za-z]{3}$/.test(currency)
    ? amount.toLocaleString("en", { ...digits, style: "currency", currency })
    : `${amount.toLocaleString("en", digits)} ${currency}`;
}

/** "€12.50", rounded as the command line rounds. */
export const formatMoney = (money: Money): string => format(unitsOf(money), money.currency, "auto");

/** "+€4.00", "-€4.00". */
export const formatChange = (money: Money): string => format(unitsOf(money), money.currency, "exceptZero");

/** Null for no parts, for two currencies, and if a part is unknown: the rest would pass for the whole. */
export function formatTotal(parts: Array<Money | null>): string | null {
  const currency = parts[0]?.currency;
  let units = 0n;
  for (const part of parts) {
    if (!part || part.currency !== currency) return null;
    units += unitsOf(part);
  }
  return currency === undefined ? null : format(units, currency, "auto");
}
