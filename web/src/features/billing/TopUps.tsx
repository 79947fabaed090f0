import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { Money } from "@/components/Money";
import { Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useWorkspace } from "@/features/workspace/current";

const TopUpList = graphql(`
  query TopUpList($after: Cursor) {
    tenant {
      topUps(first: 10, after: $after) {
        nodes {
          id status uncredited createdAt automatic amount { amount currency } takenBack { amount currency } receipt { number }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const statuses = {
  PENDING: { label: "Pending", tone: "warn" },
  PAID: { label: "Paid", tone: "good" },
  FAILED: { label: "Failed", tone: "bad" },
} as const;

export function TopUps() {
  const { id: tenantId } = useWorkspace();
  const query = usePagedQuery(TopUpList, {}, (page) => page.tenant.topUps.pageInfo);
  return (
    <QueryState query={query}>
      {({ pages }) => {
        const topUps = pages.flatMap((page) => page.tenant.topUps.nodes);
        if (topUps.length === 0) return null;
        return (
          <Section title="Top-ups">
            <Rows label="Top-ups">
              {topUps.map(({ id, status, uncredited, createdAt, automatic, amount, takenBack, receipt }) => (
                <Row
                  key={id}
                  title={<Money {...amount} />}
                  detail={
                    <>
                      <Time value={createdAt} precise />
                      {automatic && " · Automatic"}
                      {takenBack.amount > 0 && ` · ${formatAmount(takenBack)} refunded or disputed`}
                      {uncredited && ` · ${uncredited} was paid instead. The operator has been told.`}
                    </>
                  }
                >
                  {receipt && (
                    <TextLink to="/w/$tenantId/billing/receipts/$topUpId" params={{ tenantId, topUpId: id }}>
                      Receipt {receipt.number}
                    </TextLink>
                  )}
                  {status === "PENDING" && !uncredited && (
                    <TextLink to="/w/$tenantId/billing" params={{ tenantId }} search={{ topUp: id }}>
                      Check payment
                    </TextLink>
                  )}
                  {uncredited ? (
                    <Status tone="bad">Paid, not credited</Status>
                  ) : (
                    <Status tone={statuses[status].tone}>{statuses[status].label}</Status>
                  )}
                </Row>
              ))}
            </Rows>
            <ShowMore query={query} />
          </Section>
        );
      }}
    </QueryState>
  );
}
