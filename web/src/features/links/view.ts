import type { LinkSort, LinkState } from "@/api/graphql";
import type { Tone } from "@/components/Notice";
import { keyIn, searchText, withoutScheme } from "@/components/text";

export const linkStates: Record<LinkState, { label: string; tone: Tone }> = {
  ACTIVE: { label: "Active", tone: "good" },
  SCHEDULED: { label: "Scheduled", tone: "warn" },
  EXPIRED: { label: "Expired", tone: "warn" },
  DEACTIVATED: { label: "Deactivated", tone: "plain" },
  BLOCKED: { label: "Blocked", tone: "bad" },
};

/** What the list can be narrowed to beside a state. */
const conditions = {
  BROKEN: { label: "Broken destination", filter: { broken: true } },
  UNASSIGNED: { label: "Not assigned", filter: { kind: "UNASSIGNED" } },
  PAGE: { label: "Pages", filter: { kind: "PAGE" } },
  APP: { label: "Made by hand", filter: { origin: "APP" } },
  KEY: { label: "Made by a program", filter: { origin: "KEY" } },
  IMPORT: { label: "Imported", filter: { origin: "IMPORT" } },
} as const;

export const listedStates = { ...linkStates, ...conditions };

export const [unassignedUrl, pageUrl] = ["about:blank", "about:page"];

/** Where a link leads, for a list. */
export function destinationInWords(url: string) {
  return { [unassignedUrl]: "No destination yet", [pageUrl]: "A page" }[url] ?? withoutScheme(url);
}

export function statusOf({ state, capReached, url }: { state: LinkState; capReached: boolean; url?: string }) {
  if (state === "ACTIVE" && url === unassignedUrl) return { label: "Not assigned", tone: "plain" as Tone };
  return state === "EXPIRED" && capReached
    ? { ...linkStates.EXPIRED, label: "Reached its click cap" }
    : linkStates[state];
}

export const usualSort = "HAND_MADE_FIRST";

export const linkSorts: Record<LinkSort, { label: string }> = {
  HAND_MADE_FIRST: { label: "Hand-made first" },
  NEWEST: { label: "Newest first" },
  OLDEST: { label: "Oldest first" },
  MOST_CLICKED: { label: "Most clicked" },
};

/** The links that the main list leaves out. */
export const shelves = { archived: { label: "Archived" }, deleted: { label: "Recently deleted" } };

/** What the list shows. It lives in the address, so it can be bookmarked and shared. */
export type LinkView = {
  q?: string;
  state?: keyof typeof listedStates;
  sort?: LinkSort;
  tag?: string;
  /** A folder's ID, or `none`. */
  folder?: string;
  domain?: string;
  /** The ID of a person or a key. */
  by?: string;
  shelf?: keyof typeof shelves;
};

export function parseLinkView({ q, state, sort, tag, folder, domain, by, shelf }: Record<string, unknown>): LinkView {
  return {
    q: searchText(q),
    state: keyIn(listedStates, state),
    sort: keyIn(linkSorts, sort),
    tag: searchText(tag),
    folder: searchText(folder),
    domain: searchText(domain),
    by: searchText(by),
    shelf: keyIn(shelves, shelf),
  };
}

export const noFilters = {
  q: undefined,
  state: undefined,
  tag: undefined,
  folder: undefined,
  domain: undefined,
  by: undefined,
};

export const isFiltered = (view: LinkView) => Object.keys(noFilters).some((name) => view[name as keyof LinkView]);

export function filterOf({ q, state, tag, folder, domain, by, shelf }: LinkView) {
  const place = shelf === "deleted" ? { deleted: true } : { archived: shelf === "archived" };
  const condition = keyIn(conditions, state);
  const narrowed = condition ? conditions[condition].filter : { state: keyIn(linkStates, state) };
  return { search: q, ...narrowed, tags: tag ? [tag] : undefined, folderId: folder, domain, createdBy: by, ...place };
}

const keyOf = (tenantId: string) => `waypost-link-view-${tenantId}`;

/** The list as this tab last had it, to come back to. */
export function lastView(tenantId: string) {
  return parseLinkView(JSON.parse(sessionStorage.getItem(keyOf(tenantId)) ?? "{}"));
}

export function rememberView(tenantId: string, view: LinkView) {
  sessionStorage.setItem(keyOf(tenantId), JSON.stringify(view));
}
