import { Status } from "@/components/Notice";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { blockReasons } from "@/features/abuse/reasons";
import type { Evidence } from "./operations";
import { Defanged } from "./parts";
import { Suspension } from "./Suspension";

const actions = {
  BLOCK: { label: "Blocked", tone: "bad" },
  REINSTATE: { label: "Reinstated", tone: "good" },
  SUSPEND: { label: "Suspended", tone: "bad" },
  UNSUSPEND: { label: "Suspension lifted", tone: "good" },
} as const;

function grounds({ link, tenantName, reason, feed, match, score, reviewer }: Evidence) {
  return [
    link && tenantName,
    reason && blockReasons[reason].label,
    feed && (match ? `${feed}: ${match}` : feed),
    score !== null && `Score ${score}`,
    reviewer && `By ${reviewer}`,
  ].filter(Boolean);
}

export function EvidenceRows({ records }: { records: Evidence[] }) {
  return (
    <Rows label="Evidence">
      {records.map((record) => (
        <Row
          key={record.id}
          title={record.link ?? record.tenantName}
          detail={
            <>
              {record.destination && <Defanged>{record.destination}</Defanged>}
              <Time value={record.at} precise />
              {grounds(record).map((fact) => ` · ${fact}`)}
              {record.note && <div>“{record.note}”</div>}
            </>
          }
        >
          <Status tone={actions[record.action].tone}>{actions[record.action].label}</Status>
          {record.tenantSuspended &&
            record === records.find(({ action, tenantId }) => action === "SUSPEND" && tenantId === record.tenantId) && (
              <Suspension
                tenant={{ id: record.tenantId, name: record.tenantName, suspended: true }}
                button={{ size: "xs" }}
              />
            )}
        </Row>
      ))}
    </Rows>
  );
}
