import { blankLink, differ, type LinkValues } from "./editor/values";

const keyOf = (tenantId: string) => `waypost-link-draft-${tenantId}`;

/** A link that is not made yet. The tab keeps it through other screens, and the visit to the payment provider. */
export function readDraft(tenantId: string): LinkValues {
  return { ...blankLink, ...JSON.parse(sessionStorage.getItem(keyOf(tenantId)) ?? "{}") };
}

/** Its password is not stored, so the form asks for that again. */
export function keepDraft(tenantId: string, draft: LinkValues) {
  if (!draft.alias && !differ(blankLink, draft)) sessionStorage.removeItem(keyOf(tenantId));
  else sessionStorage.setItem(keyOf(tenantId), JSON.stringify({ ...draft, password: "" }));
}
