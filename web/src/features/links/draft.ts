import { blankLink, type LinkValues } from "./editor/values";

const keyOf = (tenantId: string) => `waypost-link-draft-${tenantId}`;

/** A link that could not be paid for. The tab keeps it through the visit to the payment provider. */
export function readDraft(tenantId: string): LinkValues {
  return { ...blankLink, ...JSON.parse(sessionStorage.getItem(keyOf(tenantId)) ?? "{}") };
}

/** Its password is not stored, so the form asks for that again. */
export function keepDraft(tenantId: string, draft: LinkValues) {
  sessionStorage.setItem(keyOf(tenantId), JSON.stringify({ ...draft, password: "" }));
}

export function dropDraft(tenantId: string) {
  sessionStorage.removeItem(keyOf(tenantId));
}
