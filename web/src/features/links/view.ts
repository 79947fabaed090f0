import type { LinkSort, LinkState } from "@/api/graphql";
import type { Tone } from "@/components/Notice";
import { keyIn } from "@/components/text";

export const linkStates: Record<LinkState, { label: string; tone: Tone }> = {
  ACTIVE: { label: "Active", tone: "good" },
  SCHEDULED: { label: "Scheduled", tone: "warn" },
  EXPIRED: { label: "Expired", tone: "warn" },
  DEACTIVATED: { label: "Deactivated", tone: "plain" },
  BLOCKED: { label: "Blocked", tone: "bad" },
};

export const linkSorts: Record<LinkSort, { label: string }> = {
  NEWEST: { label: "Newest first" },
  OLDEST: { label: "Oldest first" },
  MOST_CLICKED: { label: "Most clicked" },
};

/** What the list shows. It lives in the address, so it can be bookmarked and shared. */
export type LinkView = { q?: string; state?: LinkState; sort?: LinkSort };

export function parseLinkView({ q, state, sort }: Record<string, unknown>): LinkView {
  return {
    // The router reads `?q=2027` as a number.
    q: q === undefined || q === "" ? undefined : String(q),
    state: keyIn(linkStates, state),
    sort: keyIn(linkSorts, sort),
  };
}
