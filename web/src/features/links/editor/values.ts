import { randomId } from "@mantine/hooks";
import type { ActionForm } from "@/components/Form";
import { type Edge, refuseHalfTyped, toInstant, toTyped } from "@/components/times";
import { refuse } from "@/components/useAction";
import { pageUrl, unassignedUrl } from "../view";
import type { EditableLink, Platform } from "./operations";
import { noPage, pageInput, pageValues } from "./page";
import { noUtm, utmInput } from "./utm";

export const newRule = () => ({
  key: randomId(),
  countries: [] as string[],
  platforms: [] as Platform[],
  languages: [] as string[],
  from: "",
  until: "",
  /** The saved instants, which may be finer than their fields can show. */
  savedFrom: null as string | null,
  savedUntil: null as string | null,
  queryName: "",
  queryValue: "",
  url: "",
});

export const newVariant = (url = "", weight: number | string = 50) => ({ key: randomId(), url, weight });

export const blankLink = {
  url: "",
  alias: "",
  /** Empty for the workspace's default. */
  domain: "",
  utm: noUtm,
  title: "",
  private: false,
  redirectStatus: "302",
  tags: [] as string[],
  /** Empty for none. */
  folderId: "",
  notes: "",
  startsAt: "",
  expiresAt: "",
  clickCap: "" as number | string,
  expiredUrl: "",
  hasPassword: false,
  /** A new one. The present one cannot be read. */
  password: "",
  forwardQuery: false,
  forwardPath: false,
  language: "",
  /** Null until it is chosen, for a new link. */
  confirmVisit: null as boolean | null,
  /** Likewise: the workspace has a default. */
  trackConversions: null as boolean | null,
  rules: [] as ReturnType<typeof newRule>[],
  variants: [] as ReturnType<typeof newVariant>[],
  card: { title: "", description: "", imageUrl: "" },
  page: noPage,
  backupUrl: "",
  appFallbackUrl: "",
};

/** A link as the form's fields hold it. */
export type LinkValues = typeof blankLink;
export type LinkForm = ActionForm<LinkValues>;

export function valuesOf({ id, revision, hostname, card, ...link }: EditableLink): LinkValues {
  return {
    ...blankLink,
    ...link,
    url: link.page || link.url === unassignedUrl ? "" : link.url,
    domain: hostname,
    page: pageValues(link.page),
    backupUrl: link.backupUrl ?? "",
    appFallbackUrl: link.appFallbackUrl ?? "",
    utm: link.utm ?? noUtm,
    title: link.title ?? "",
    redirectStatus: String(link.redirectStatus),
    folderId: link.folderId ?? "",
    notes: link.notes ?? "",
    startsAt: toTyped(link.startsAt, "start"),
    expiresAt: toTyped(link.expiresAt, "end"),
    clickCap: link.clickCap ?? "",
    expiredUrl: link.expiredUrl ?? "",
    language: link.language ?? "",
    rules: link.rules.map((rule) => ({
      ...newRule(),
      ...rule,
      from: toTyped(rule.from, "start"),
      until: toTyped(rule.until, "end"),
      savedFrom: rule.from,
      savedUntil: rule.until,
      queryName: rule.queryName ?? "",
      queryValue: rule.queryValue ?? "",
    })),
    variants: link.variants.map(({ url, weight }) => newVariant(url, weight)),
    card: { title: card?.title ?? "", description: card?.description ?? "", imageUrl: card?.imageUrl ?? "" },
  };
}

const orNull = (text: string) => text.trim() || null;

/** Rules are sent all together, so a time that was not touched must go back exactly as it came. */
const instantOf = (typed: string, saved: string | null, edge: Edge) =>
  typed === toTyped(saved, edge) ? saved : toInstant(typed, edge);

/** A new link with a cap of one does, unless that is turned off. */
export const confirmsVisit = ({ confirmVisit, clickCap, page }: LinkValues) =>
  confirmVisit ?? (Number(clickCap) === 1 && !page.shown);

export const hasCard = ({ card }: LinkValues) => Object.values(card).some(orNull);

function inputOf(values: LinkValues) {
  const { card } = values;
  return {
    url: values.page.shown ? pageUrl : values.url,
    page: values.page.shown ? pageInput(values.page) : null,
    backupUrl: orNull(values.backupUrl),
    appFallbackUrl: orNull(values.appFallbackUrl),
    title: orNull(values.title),
    private: values.private,
    redirectStatus: Number(values.redirectStatus),
    tags: values.tags,
    utm: utmInput(values.utm),
    folderId: orNull(values.folderId),
    notes: orNull(values.notes),
    startsAt: toInstant(values.startsAt, "start"),
    expiresAt: toInstant(values.expiresAt, "end"),
    clickCap: values.clickCap === "" ? null : Number(values.clickCap),
    expiredUrl: orNull(values.expiredUrl),
    // Absent keeps the present password, and null removes it.
    password: values.hasPassword ? values.password || undefined : null,
    forwardQuery: values.forwardQuery,
    forwardPath: values.forwardPath,
    language: orNull(values.language),
    confirmVisit: values.confirmVisit,
    trackConversions: values.trackConversions,
    rules: values.rules.map(({ key, savedFrom, savedUntil, ...rule }) => ({
      ...rule,
      from: instantOf(rule.from, savedFrom, "start"),
      until: instantOf(rule.until, savedUntil, "end"),
      queryName: orNull(rule.queryName),
      queryValue: rule.queryValue || null,
    })),
    variants: values.variants.map(({ url, weight }) => ({ url, weight: Number(weight) })),
    card: hasCard(values)
      ? { title: card.title, description: orNull(card.description), imageUrl: orNull(card.imageUrl) }
      : null,
  };
}

type Input = ReturnType<typeof inputOf>;

/** Only what differs, so that a teammate's change to another field survives. */
export function changesBetween(before: LinkValues, after: LinkValues): Partial<Input> {
  const old = inputOf(before);
  return Object.fromEntries(
    Object.entries(inputOf(after)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(old[name as keyof Input]),
    ),
  );
}

export function differ(before: LinkValues, after: LinkValues) {
  return Object.keys(changesBetween(before, after)).length > 0;
}

/** The server cannot tell what was left unfinished from what is not wanted. */
export function refuseUnfinished(
  before: LinkValues,
  { startsAt, expiresAt, rules, hasPassword, password }: LinkValues,
) {
  const inRules = rules.flatMap(({ from, until }, place) => [
    [`rules.${place}.from`, from],
    [`rules.${place}.until`, until],
  ]);
  const refusal =
    hasPassword && !password && !before.hasPassword
      ? refuse("password", "Enter a password, or stop asking for one.")
      : refuseHalfTyped({ startsAt, expiresAt, ...Object.fromEntries(inRules) });
  return refusal && { ...refusal, link: null };
}
