type Draft = { url: string; alias: string; private: boolean };

export const noDraft: Draft = { url: "", alias: "", private: false };

const keyOf = (tenantId: string) => `waypost-draft-${tenantId}`;

/** A link that could not be paid for. The tab keeps it through the visit to the payment provider. */
export function readDraft(tenantId: string): Draft {
  const kept = new URLSearchParams(sessionStorage.getItem(keyOf(tenantId)) ?? "");
  return { url: kept.get("url") ?? "", alias: kept.get("alias") ?? "", private: kept.get("private") === "true" };
}

export function keepDraft(tenantId: string, draft: Draft) {
  sessionStorage.setItem(keyOf(tenantId), String(new URLSearchParams({ ...draft, private: String(draft.private) })));
}

export function dropDraft(tenantId: string) {
  sessionStorage.removeItem(keyOf(tenantId));
}
