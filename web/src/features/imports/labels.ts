import type { Tone } from "@/components/Notice";
import type { DateOrder, Import, ImportField } from "./operations";

export const importStates: Record<Import["state"], { label: string; tone: Tone; atWork?: true }> = {
  READING: { label: "Reading", tone: "plain", atWork: true },
  NEEDS_INPUT: { label: "Needs your answer", tone: "warn" },
  READY: { label: "Ready to start", tone: "warn" },
  RUNNING: { label: "Importing", tone: "plain", atWork: true },
  PAUSED: { label: "Paused", tone: "warn" },
  DONE: { label: "Done", tone: "good" },
  CANCELLED: { label: "Cancelled", tone: "plain" },
  FAILED: { label: "Failed", tone: "bad" },
};

/** Only a field that `repeats` can be in more than one column. */
export const importFields: Record<ImportField, { label: string; repeats?: true }> = {
  IGNORED: { label: "Leave out", repeats: true },
  URL: { label: "Destination" },
  CODE: { label: "Code or short link", repeats: true },
  CUSTOM_LINK: { label: "Second short link", repeats: true },
  DOMAIN: { label: "Short domain" },
  TITLE: { label: "Title" },
  NOTES: { label: "Notes" },
  EXTERNAL_ID: { label: "External ID" },
  METADATA: { label: "Metadata" },
  TAGS: { label: "Tags", repeats: true },
  CREATED_AT: { label: "Date created" },
  STARTS_AT: { label: "Start date" },
  EXPIRES_AT: { label: "Expiry date" },
  CLICKS: { label: "Click total" },
  CLICK_CAP: { label: "Click cap" },
  REDIRECT_STATUS: { label: "Redirect status" },
  STATE: { label: "Active or not", repeats: true },
  ARCHIVED: { label: "Archived or not" },
  PRIVATE: { label: "Private or not" },
  ANY_CASE: { label: "Matches in any case" },
  ROUTING: { label: "Rules and options" },
  FORWARD_QUERY: { label: "Passes the query on" },
  EXPIRED_URL: { label: "Destination after expiry" },
  IOS_URL: { label: "Destination on iOS" },
  ANDROID_URL: { label: "Destination on Android" },
  DESKTOP_URL: { label: "Destination on a desktop" },
  COUNTRY_URLS: { label: "Destinations by country" },
  VARIANTS: { label: "A/B split" },
  REDIRECT_RULES: { label: "Shlink’s rules" },
};

export const dateOrders: Record<DateOrder, { label: string }> = {
  DAY_FIRST: { label: "Day first: 01/02 is 1 February" },
  MONTH_FIRST: { label: "Month first: 01/02 is 2 January" },
};

/** How many rows the run has dealt with. */
export function rowsDone({ created, updated, unchanged, failed }: Import["progress"]) {
  return created + updated + unchanged + failed;
}
