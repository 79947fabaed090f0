import { TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Status } from "@/components/Notice";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { withoutScheme } from "@/components/text";
import { blockReasons } from "@/features/abuse/reasons";
import { linkStates } from "@/features/links/view";
import { caseActions, severities } from "./labels";
import type { CaseSummary, ReviewedLink } from "./operations";
import classes from "./review.module.css";

/** A suspect address. The server has defanged it, and it is never a link. */
export function Defanged({ children }: { children: ReactNode }) {
  return <code className={classes.defanged}>{children}</code>;
}

export function NoteField(props: TextInputProps) {
  return (
    <TextInput label="Note" description="Optional, for other staff." autoComplete="off" maxLength={1000} {...props} />
  );
}

export function caseTitle({ link, heldEntry, tenantName, sources }: CaseSummary) {
  if (link) return withoutScheme(link.shortUrl);
  if (sources.includes("APPEAL")) return `Appeal against the suspension of ${tenantName ?? "a deleted tenant"}`;
  return heldEntry ?? tenantName ?? "A deleted tenant";
}

export function clickRate({ clicksPerMinute }: CaseSummary) {
  return clicksPerMinute.toLocaleString(undefined, { maximumFractionDigits: 1 });
}

/** An open case's severity, or a closed one's outcome. */
export function CaseStatus({ closedAt, outcome, severity }: CaseSummary) {
  if (closedAt) return <Status tone="plain">{outcome ? caseActions[outcome].done : "Lapsed"}</Status>;
  return <Status tone={severities[severity].tone}>{severities[severity].label}</Status>;
}

export function LinkStatus({ state, deleted, blockReason, tenantSuspended }: ReviewedLink) {
  if (blockReason) return <Status tone="bad">Blocked: {blockReasons[blockReason].label.toLowerCase()}</Status>;
  if (deleted) return <Status tone="plain">Deleted</Status>;
  if (tenantSuspended) return <Status tone="bad">Workspace suspended</Status>;
  return <Status tone={linkStates[state].tone}>{linkStates[state].label}</Status>;
}

export function ReviewedLinks({ label, links }: { label: string; links: ReviewedLink[] }) {
  return (
    <Rows label={label}>
      {links.map((link) => (
        <Row
          key={link.id}
          title={withoutScheme(link.shortUrl)}
          detail={
            <>
              <Defanged>{link.url}</Defanged>
              {link.tenantName} · <Time value={link.createdAt} />
            </>
          }
        >
          <LinkStatus {...link} />
        </Row>
      ))}
    </Rows>
  );
}
