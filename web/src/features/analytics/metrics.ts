/** What the chart can follow, besides clicks. */
export const metrics = {
  VISITORS: { label: "Visitors", noun: "visitor" },
  SCANS: { label: "QR scans", noun: "scan" },
  BOTS: { label: "Bots", noun: "bot request" },
};

export type Metric = keyof typeof metrics;

/** From zero to just past the peak, in at most five steps of 1, 2 or 5 times a power of ten. */
export function roundTicks(peak: number) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(peak / 5)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((step) => step * 5 >= peak) ?? power;
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, place) => place * step);
}
