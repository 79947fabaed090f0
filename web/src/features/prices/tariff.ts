import { formatAmount } from "@/components/amounts";

export type Tier = { after: number; perThousand: number };

/** What a month's links cost, in minor units, when a plan includes the first few. The server has the last word. */
export function costOf(tiers: Tier[], links: number, included = 0) {
  let thousandths = 0n;
  let end = links;
  for (const { after, perThousand } of tiers.toReversed()) {
    const start = Math.max(after, included);
    if (start >= end) continue;
    thousandths += BigInt(end - start) * BigInt(perThousand);
    end = start;
  }
  return Number((thousandths + 999n) / 1000n);
}

/** How many links an amount pays for, after so many in the month. */
export function linksFor(tiers: Tier[], amount: number, made = 0) {
  let thousandths = amount * 1000;
  let reached = made;
  for (const [place, { perThousand }] of tiers.entries()) {
    const room = (tiers[place + 1]?.after ?? Number.POSITIVE_INFINITY) - reached;
    if (room <= 0) continue;
    const bought = Math.min(room, Math.floor(thousandths / perThousand));
    reached += bought;
    thousandths -= bought * perThousand;
    if (bought < room) break;
  }
  return reached - made;
}

/** A price in the unit that shows it exactly. */
export function rateOf(perThousand: number, currency: string) {
  const whole = perThousand % 1000 === 0;
  const price = formatAmount({ amount: whole ? perThousand / 1000 : perThousand, currency });
  const unit = whole ? "a link" : "a thousand links";
  return { price, unit, inWords: `${price} ${whole ? unit : `for ${unit}`}` };
}

export function bonusOn(bonuses: { from: number; percent: number }[], amount: number) {
  return Math.max(
    0,
    ...bonuses.map(({ from, percent }) => (amount >= from ? Math.floor((amount * percent) / 100) : 0)),
  );
}
