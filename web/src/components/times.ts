import { refuse } from "./useAction";

// A TimeField's value is "", a day as 2027-02-01, a day and a time as 2027-02-01T09:30, or else half typed.

/** Which end of its day a date alone means. */
export type Edge = "start" | "end";

export const isWhole = (typed: string) => /^(\d{4}-\d\d-\d\d(T\d\d:\d\d)?)?$/.test(typed);

export const halfTyped = "Finish the date, or clear it. The time is optional.";

/** What a TimeField shows for an instant, in the reader's time zone. */
export function toTyped(instant: string | null, edge: Edge) {
  if (!instant) return "";
  const date = new Date(instant);
  const atMidnight = date.getTime() === new Date(date).setHours(0, 0, 0, 0);
  if (atMidnight && edge === "end") date.setDate(date.getDate() - 1);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, atMidnight ? 10 : 16);
}

/** The instant that was typed. What is half typed comes back as it is, so that it never passes for empty. */
export function toInstant(typed: string, edge: Edge) {
  if (typed === "" || !isWhole(typed)) return typed || null;
  if (typed.includes("T")) return new Date(typed).toISOString();
  const date = new Date(`${typed}T00:00`);
  if (edge === "end") date.setHours(24);
  return date.toISOString();
}

/** The refusal of the first of these fields that is half typed, if one is. */
export function refuseHalfTyped(fields: Record<string, string>) {
  const name = Object.keys(fields).find((name) => !isWhole(fields[name] ?? ""));
  return name ? refuse(name, halfTyped) : undefined;
}
