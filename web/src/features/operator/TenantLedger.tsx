import { Checkbox, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { type Amount, formatAmount } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Movement } from "@/components/Money";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";

const Ledger = graphql(`
  query TenantLedger($tenantId: ID!, $after: Cursor, $withCharges: Boolean!) {
    tenantLedger(tenantId: $tenantId, after: $after, withCharges: $withCharges) {
      nodes { id at kind note link reversible amount { amount currency } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const LedgerReverse = graphql(
  `mutation LedgerReverse($input: LedgerReverseInput!) { ledgerReverse(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

const kinds = {
  LINK_CHARGE: "Link",
  CREDIT: "Credit",
  SIGN_UP_CREDIT: "Sign-up credit",
  TOP_UP: "Top-up",
  REFUND: "Refund",
  DISPUTE: "Dispute",
  POOLING: "Moved to the organisation",
  PLAN: "Plan",
  PLAN_REFUND: "Unused part of a plan",
  PROMO: "Promo code",
  BONUS: "Top-up bonus",
  REVERSAL: "Correction",
};

export function TenantLedger({ tenantId, correctable }: { tenantId: string; correctable: boolean }) {
  const [withCharges, setWithCharges] = useState(false);
  const query = usePagedQuery(Ledger, { tenantId, withCharges }, (page) => page.tenantLedger.pageInfo);
  return (
    <Section
      title="Ledger"
      description="Nothing here can be edited. A mistake is corrected by reversing it."
      actions={
        <Checkbox
          label="List each link"
          checked={withCharges}
          onChange={({ target }) => setWithCharges(target.checked)}
        />
      }
    >
      <QueryState query={query}>
        {({ pages }) => {
          const transactions = pages.flatMap((page) => page.tenantLedger.nodes);
          if (transactions.length === 0) return <Text c="dimmed">No money has moved yet.</Text>;
          return (
            <Rows label="Ledger">
              {transactions.map(({ id, at, kind, note, link, reversible, amount }) => (
                <Row
                  key={id}
                  title={link ? `${kinds[kind]} ${link}` : kinds[kind]}
                  detail={
                    <>
                      <Time value={at} precise />
                      {note && ` · ${note}`}
                    </>
                  }
                >
                  {correctable && reversible && <Reverse tenantId={tenantId} transactionId={id} amount={amount} />}
                  <Movement {...amount} />
                </Row>
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Section>
  );
}

function Reverse({ amount, ...ids }: { tenantId: string; transactionId: string; amount: Amount }) {
  const size = formatAmount({ ...amount, amount: Math.abs(amount.amount) });
  return (
    <DialogButton label="Reverse" title="Reverse this transaction?" button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{ note: "" }}
          submit={async ({ note }) => (await send(LedgerReverse, { input: { ...ids, note } })).ledgerReverse}
          action="Reverse"
          danger
          done="Transaction reversed"
          close={close}
        >
          {(form) => (
            <>
              <Text>
                {amount.amount < 0
                  ? `${size} goes back to the wallet.`
                  : `${size} leaves the wallet. What the balance cannot cover becomes a debt.`}
              </Text>
              <TextInput
                label="Note"
                description="Why. The tenant sees it in its statement."
                data-autofocus
                {...form.field("note")}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
