import type { Tone } from "@/components/Notice";
import type { DomainSummary } from "./operations";

type State = { label: string; tone: Tone };

export const certificateStates: Record<NonNullable<DomainSummary["certificate"]>["state"], State> = {
  NONE: { label: "Not ordered", tone: "plain" },
  PENDING: { label: "Being ordered", tone: "plain" },
  ACTIVE: { label: "Valid", tone: "good" },
  RENEWING: { label: "Renewing", tone: "good" },
  OVERDUE: { label: "Renewal overdue", tone: "warn" },
  EXPIRED: { label: "Expired", tone: "bad" },
};

/** The one thing that most needs saying about a domain. */
export function stateOf({ verified, pointsHere, proofLostAt, findings, certificate }: DomainSummary): State {
  if (!verified) return { label: "Not verified", tone: "warn" };
  if (certificate?.state === "EXPIRED") return { label: "Certificate expired", tone: "bad" };
  if (proofLostAt) return { label: "Proof lost", tone: "warn" };
  if (certificate?.state === "OVERDUE") return { label: "Renewal overdue", tone: "warn" };
  if (!pointsHere) return { label: "Not pointing here", tone: "warn" };
  if (findings.length > 0) return { label: "Check DNS", tone: "warn" };
  if (certificate?.state === "NONE" || certificate?.state === "PENDING")
    return { label: "Awaiting certificate", tone: "plain" };
  return { label: "Active", tone: "good" };
}

/** How often to read domains again, in milliseconds: often while the server is still watching one. */
export function pollInterval(domains: DomainSummary[]) {
  return domains.some((domain) => stateOf(domain).tone !== "good") ? 5000 : 60_000;
}
