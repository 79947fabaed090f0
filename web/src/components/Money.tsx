import { code } from "currency-codes";

/** Shows minor units. The decimals are ISO 4217's, since a browser's own differ for some currencies. */
export function Money({ amount, currency }: { amount: number; currency: string }) {
  const digits = code(currency)?.digits ?? 2;
  return new Intl.NumberFormat(undefined, {
    style: "currency",
    currency,
    currencyDisplay: "code",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  }).format(amount / 10 ** digits);
}
