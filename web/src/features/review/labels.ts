import type { graphql } from "@/api/graphql";
import type { Tone } from "@/components/Notice";

export type CaseSource = ReturnType<typeof graphql.scalar<"CaseSource">>;
export type CaseAction = ReturnType<typeof graphql.scalar<"CaseAction">>;
type Severity = ReturnType<typeof graphql.scalar<"Severity">>;

export const caseSources: Record<CaseSource, { label: string }> = {
  FEED: { label: "Feed" },
  SIGNAL: { label: "Signal" },
  REPORT: { label: "Report" },
  APPEAL: { label: "Appeal" },
  REQUEST: { label: "Request for trust" },
};

export const severities: Record<Severity, { label: string; tone: Tone }> = {
  LOW: { label: "Low", tone: "plain" },
  MEDIUM: { label: "Medium", tone: "warn" },
  HIGH: { label: "High", tone: "bad" },
};

export const caseActions: Record<CaseAction, { label: string; key: string; done: string; danger?: boolean }> = {
  BLOCK: { label: "Block", key: "B", done: "Blocked", danger: true },
  DISMISS: { label: "Dismiss", key: "D", done: "Dismissed" },
  REINSTATE: { label: "Reinstate", key: "R", done: "Reinstated" },
  SUSPEND: { label: "Suspend tenant", key: "S", done: "Tenant suspended", danger: true },
  TRUST: { label: "Trust tenant", key: "T", done: "Tenant trusted" },
};

/** What the queue shows. It lives in the address, and a case's page keeps it to find the next case. */
export type QueueView = { source?: CaseSource; closed?: true };

export function parseQueueView({ source, closed }: Record<string, unknown>): QueueView {
  return {
    source: typeof source === "string" && Object.hasOwn(caseSources, source) ? (source as CaseSource) : undefined,
    closed: closed === true || undefined,
  };
}
