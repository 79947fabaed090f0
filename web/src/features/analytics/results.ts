import { type Amount, formatAmount } from "@/components/amounts";
import { count } from "@/components/text";

/** What some clicks brought. A shared page may have none of it. */
export type Results = { leads?: number; sales?: number; conversionRate?: number | null; revenue?: Amount[] };

export const hasResults = ({ leads, sales, revenue }: Results) => !!(leads || sales || revenue?.length);

const fine = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 2 });

/** Rates are small, so they keep two digits where a share is rounded to a whole percent. */
export const rate = (share?: number | null) => (typeof share === "number" ? fine.format(share) : "–");

/** Each currency stands by itself. */
export const revenueInWords = (revenue: Amount[] = []) => revenue.map((money) => formatAmount(money)).join(" + ");

export function resultsInWords({ leads = 0, sales = 0, revenue, conversionRate }: Results) {
  return [
    count(leads, "lead"),
    count(sales, "sale"),
    revenueInWords(revenue),
    typeof conversionRate === "number" && `${rate(conversionRate)} converted`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** What the parts leave of a whole. */
export function remainderOf(whole: Results, parts: Results[]): Results {
  const less = (of: (results: Results) => number | undefined) =>
    parts.reduce((rest, part) => rest - (of(part) ?? 0), of(whole) ?? 0);
  const revenue = (whole.revenue ?? []).map(({ currency }) => ({
    currency,
    amount: less(({ revenue }) => revenue?.find((money) => money.currency === currency)?.amount),
  }));
  return {
    leads: Math.max(
      0,
      less(({ leads }) => leads),
    ),
    sales: Math.max(
      0,
      less(({ sales }) => sales),
    ),
    revenue: revenue.filter(({ amount }) => amount !== 0),
  };
}
