import type { ClickInterval } from "@/api/graphql";

/** Days of the calendar, as `2026-03-31`. Both are included. */
export type Days = { first: string; last: string };

// Days are reckoned in UTC, where every one has the same length.
const dayLength = 86_400_000;
const addDays = (day: string, n: number) => new Date(Date.parse(day) + n * dayLength).toISOString().slice(0, 10);
const lastDays = (n: number) => (today: string) => ({ first: addDays(today, 1 - n), last: today });

export function isDay(value: unknown): value is string {
  if (typeof value !== "string" || !/^2\d{3}-\d\d-\d\d$/.test(value)) return false;
  return !Number.isNaN(Date.parse(value)) && addDays(value, 0) === value;
}

export function todayIn(timeZone: string) {
  const parts = new Intl.DateTimeFormat("en", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  }).formatToParts();
  return ["year", "month", "day"].map((name) => parts.find(({ type }) => type === name)?.value).join("-");
}

function lastTwelveMonths(today: string) {
  const first = new Date(`${today.slice(0, 7)}-01`);
  first.setUTCMonth(first.getUTCMonth() - 11);
  return { first: first.toISOString().slice(0, 10), last: today };
}

export const presets = {
  today: { label: "Today", days: lastDays(1) },
  yesterday: { label: "Yesterday", days: (today: string) => lastDays(1)(addDays(today, -1)) },
  "7d": { label: "Last 7 days", days: lastDays(7) },
  "30d": { label: "Last 30 days", days: lastDays(30) },
  "90d": { label: "Last 90 days", days: lastDays(90) },
  "12m": { label: "Last 12 months", days: lastTwelveMonths },
  all: { label: "All time", days: () => undefined },
};

export type Preset = keyof typeof presets;
export const defaultPreset: Preset = "30d";

export const intervals: Record<ClickInterval, { label: string }> = {
  HOUR: { label: "Hour" },
  DAY: { label: "Day" },
  MONTH: { label: "Month" },
};

/** The steps that make a readable chart of a range. The first suits it best. */
export function intervalsFor(days: Days | undefined): [ClickInterval, ...ClickInterval[]] {
  if (!days) return ["MONTH", "DAY"];
  const length = (Date.parse(days.last) - Date.parse(days.first)) / dayLength + 1;
  if (length === 1) return ["HOUR"];
  if (length <= 3) return ["HOUR", "DAY"];
  if (length <= 31) return ["DAY", "HOUR"];
  if (length <= 180) return ["DAY", "MONTH"];
  return length <= 750 ? ["MONTH", "DAY"] : ["MONTH"];
}
