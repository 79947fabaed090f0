import { code } from "currency-codes";

export type Amount = { amount: number; currency: string };

// The decimals are ISO 4217's, since a browser's own differ for some currencies.
const decimalsOf = (currency: string) => code(currency)?.digits ?? 2;

/** Minor units as they are typed: GHS 5 is "0.05". It moves digits, so nothing is rounded. */
export function toDecimal({ amount, currency }: Amount) {
  const decimals = decimalsOf(currency);
  const digits = String(Math.abs(amount)).padStart(decimals + 1, "0");
  const unsigned = decimals === 0 ? digits : `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}`;
  return (amount < 0 ? `-${unsigned}` : unsigned) as `${number}`;
}

/** What was typed, in minor units. Undefined if it is not an exact amount of the currency. */
export function parseAmount(text: string, currency: string) {
  const decimals = decimalsOf(currency);
  // Some phones offer only a comma. Before three digits it could mean thousands, so that is refused.
  const [, whole = "", fraction = ""] = /^(\d*)(?:(?:\.|,(?!\d{3}))(\d*))?$/.exec(text.trim()) ?? [];
  if (whole + fraction === "" || fraction.length > decimals) return undefined;
  const amount = Number(whole + fraction.padEnd(decimals, "0"));
  return Number.isSafeInteger(amount) ? amount : undefined;
}

/** What to say where `parseAmount` refuses. */
export function amountHint(currency: string) {
  const decimals = decimalsOf(currency);
  if (decimals === 0) return `Enter a whole amount of ${currency}, such as 500.`;
  return `Enter an amount with at most ${decimals} decimals, such as ${"12.5".padEnd(3 + decimals, "0")}.`;
}

export function formatAmount(money: Amount, signed = false) {
  const decimals = decimalsOf(money.currency);
  return new Intl.NumberFormat(undefined, {
    style: "currency",
    currency: money.currency,
    currencyDisplay: "code",
    signDisplay: signed ? "exceptZero" : "auto",
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  }).format(toDecimal(money));
}
