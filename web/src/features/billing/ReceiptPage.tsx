import { Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { Printer, ReceiptText } from "lucide-react";
import type { ReactNode } from "react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Money } from "@/components/Money";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { useWorkspace } from "@/features/workspace/current";
import { Logo } from "@/shell/Brand";
import { providerName } from "./providers";
import classes from "./receipt.module.css";

const Receipt = graphql(`
  query Receipt($id: ID!) {
    topUp(id: $id) {
      amount { amount currency }
      takenBack { amount currency }
      receipt { number paidAt payer provider sellerName sellerAddress taxId taxName taxPercent tax { amount currency } }
    }
  }
`);

// A receipt has one date for every reader, and its mail has the same.
const inUtc = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeStyle: "short", timeZone: "UTC" });

export default function ReceiptPage() {
  const { topUpId } = useParams({ from: "/signedIn/w/$tenantId/billing/receipts/$topUpId" });
  const { id: tenantId, isBilled } = useWorkspace();
  const query = useGraphQuery(Receipt, { id: topUpId });
  const number = query.data?.topUp?.receipt?.number;
  const actions = (
    <Group gap="xs" className="screen-only">
      {isBilled && (
        <ButtonLink to="/w/$tenantId/billing" params={{ tenantId }} activeOptions={{ exact: true }} variant="default">
          Back to billing
        </ButtonLink>
      )}
      {number && (
        <Button leftSection={<Printer />} onClick={() => print()}>
          Print
        </Button>
      )}
    </Group>
  );
  return (
    <Page title={number ? `Receipt ${number}` : "Receipt"} actions={actions}>
      <QueryState query={query}>
        {({ topUp }) => {
          if (!topUp?.receipt) {
            return (
              <Empty icon={<ReceiptText />} title="There is no receipt here">
                {topUp ? "This top-up has not been credited." : "This workspace has no such top-up."}
              </Empty>
            );
          }
          const { amount, takenBack, receipt } = topUp;
          return (
            <Paper component="article" withBorder p="lg" className={classes.receipt}>
              <Stack gap="lg">
                <Group justify="space-between" align="flex-start" wrap="nowrap">
                  <div>
                    <Text fw={600} size="md">
                      {receipt.sellerName}
                    </Text>
                    <Text c="dimmed" style={{ whiteSpace: "pre-line" }}>
                      {receipt.sellerAddress}
                    </Text>
                    {receipt.taxId && <Text c="dimmed">Tax ID {receipt.taxId}</Text>}
                  </div>
                  <Logo size={36} />
                </Group>
                <dl className={classes.lines}>
                  <Line label="Receipt number">{receipt.number}</Line>
                  <Line label="Paid on">{inUtc.format(new Date(receipt.paidAt))} (UTC)</Line>
                  <Line label="Paid by">{receipt.payer}</Line>
                  <Line label="Paid through">{providerName(receipt.provider)}</Line>
                  <Line label="For">Wallet top-up</Line>
                  {receipt.taxPercent > 0 && (
                    <>
                      <Line label="Before tax">
                        <Money amount={amount.amount - receipt.tax.amount} currency={amount.currency} />
                      </Line>
                      <Line label={`${receipt.taxName} at ${receipt.taxPercent}%`}>
                        <Money {...receipt.tax} />
                      </Line>
                    </>
                  )}
                  <Line label="Total paid">
                    <Text span fw={600} size="md">
                      <Money {...amount} />
                    </Text>
                  </Line>
                  {takenBack.amount > 0 && (
                    <Line label="Since refunded or disputed">
                      <Money {...takenBack} />
                    </Line>
                  )}
                </dl>
              </Stack>
            </Paper>
          );
        }}
      </QueryState>
    </Page>
  );
}

function Line({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className={classes.line}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}
