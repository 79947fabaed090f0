const percentage = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 0 });

/** A share that is not quite none, or not quite all, is never rounded to look so. */
export function percent(share: number) {
  if (share > 0 && share < 0.005) return `<${percentage.format(0.01)}`;
  if (share >= 0.995 && share < 1) return `>${percentage.format(0.99)}`;
  return percentage.format(share);
}
