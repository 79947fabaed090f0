import type { LinkSort, LinkState } from "@/api/graphql";
import type { Tone } from "@/components/Notice";
import { keyIn, searchText } from "@/components/text";

export const linkStates: Record<LinkState, { label: string; tone: Tone }> = {
  ACTIVE: { label: "Active", tone: "good" },
  SCHEDULED: { label: "Scheduled", tone: "warn" },
  EXPIRED: { label: "Expired", tone: "warn" },
  DEACTIVATED: { label: "Deactivated", tone: "plain" },
  BLOCKED: { label: "Blocked", tone: "bad" },
};

export function statusOf({ state, capReached }: { state: LinkState; capReached: boolean }) {
  return state === "EXPIRED" && capReached
    ? { ...linkStates.EXPIRED, label: "Reached its click cap" }
    : linkStates[state];
}

export const linkSorts: Record<LinkSort, { label: string }> = {
  NEWEST: { label: "Newest first" },
  OLDEST: { label: "Oldest first" },
  MOST_CLICKED: { label: "Most clicked" },
};

/** The links that the main list leaves out. */
export const shelves = { archived: { label: "Archived" }, deleted: { label: "Recently deleted" } };

/** What the list shows. It lives in the address, so it can be bookmarked and shared. */
export type LinkView = { q?: string; state?: LinkState; sort?: LinkSort; tag?: string; shelf?: keyof typeof shelves };

export function parseLinkView({ q, state, sort, tag, shelf }: Record<string, unknown>): LinkView {
  return {
    q: searchText(q),
    state: keyIn(linkStates, state),
    sort: keyIn(linkSorts, sort),
    tag: searchText(tag),
    shelf: keyIn(shelves, shelf),
  };
}

export function filterOf({ q, state, tag, shelf }: LinkView) {
  const place = shelf === "deleted" ? { deleted: true } : { archived: shelf === "archived" };
  return { search: q, state, tags: tag ? [tag] : undefined, ...place };
}

const keyOf = (tenantId: string) => `waypost-link-view-${tenantId}`;

/** The list as this tab last had it, to come back to. */
export function lastView(tenantId: string) {
  return parseLinkView(JSON.parse(sessionStorage.getItem(keyOf(tenantId)) ?? "{}"));
}

export function rememberView(tenantId: string, view: LinkView) {
  sessionStorage.setItem(keyOf(tenantId), JSON.stringify(view));
}
