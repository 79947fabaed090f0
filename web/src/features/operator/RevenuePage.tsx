import { NativeSelect, SimpleGrid, Table, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { DownloadButton } from "@/components/DownloadButton";
import { Figure } from "@/components/Figure";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { useCurrency } from "@/features/prices/list";

const Revenue = graphql(`
  query Revenue($months: Int!) {
    revenue(months: $months) {
      months { month moneyIn refunds granted revenue balances debt signUps madeALink paid }
      largest { tenantId name revenue moneyIn }
    }
  }
`);

const ranges = [3, 12, 24, 120].map((months) => ({ value: `${months}`, label: `Last ${months} months` }));

export default function RevenuePage() {
  const [months, setMonths] = useState("12");
  const { money } = useCurrency();
  const query = useGraphQuery(Revenue, { months: Number(months) }, { refetchInterval: false });
  const range = (
    <NativeSelect aria-label="Range" data={ranges} value={months} onChange={({ target }) => setMonths(target.value)} />
  );
  const files = ["revenue", "ledger"].map((name) => (
    <DownloadButton key={name} size="xs" path={`/exports/${name}.csv?months=${months}`} name={`${name}.csv`}>
      {name === "revenue" ? "Months" : "Transactions"}
    </DownloadButton>
  ));
  return (
    <Page title="Revenue" description="From the ledger, by UTC month. Amounts include tax." actions={range}>
      <QueryState query={query}>
        {({ revenue: report }) => {
          const newestFirst = report.months.toReversed();
          const total = (name: "moneyIn" | "revenue") => report.months.reduce((sum, month) => sum + month[name], 0);
          return (
            <>
              <Section title="In this range">
                <SimpleGrid cols={{ base: 2, md: 4 }}>
                  <Figure label="Money in">{money(total("moneyIn"))}</Figure>
                  <Figure label="Revenue">{money(total("revenue"))}</Figure>
                  <Figure label="Unspent now">{money(newestFirst[0]?.balances ?? 0)}</Figure>
                  <Figure label="Owed now">{money(newestFirst[0]?.debt ?? 0)}</Figure>
                </SimpleGrid>
              </Section>
              <Section
                title="By month"
                description="Revenue is what links and plans took from wallets, whether that was paid in or given."
                actions={files}
              >
                <Months
                  label="Money by month"
                  columns={["Money in", "Refunds", "Credit given", "Revenue", "Unspent", "Debt"]}
                  rows={newestFirst.map((m) => [
                    m.month,
                    ...[m.moneyIn, m.refunds, m.granted, m.revenue, m.balances, m.debt].map(money),
                  ])}
                />
              </Section>
              <Section
                title="From sign-up to payment"
                description="How far each month’s new people have come since, in workspaces that they own."
              >
                <Months
                  label="Sign-ups by month"
                  columns={["Signed up", "Made a link", "Paid"]}
                  rows={newestFirst.map((m) => [m.month, m.signUps, m.madeALink, m.paid])}
                />
              </Section>
              <Section title="Largest customers">
                {report.largest.length === 0 ? (
                  <Text c="dimmed">Nobody has spent anything yet.</Text>
                ) : (
                  <Rows label="Largest customers">
                    {report.largest.map(({ tenantId, name, revenue, moneyIn }) => (
                      <Row
                        key={tenantId}
                        title={
                          <TextLink to="/operator/tenants/$accountId" params={{ accountId: tenantId }} fw={500}>
                            {name}
                          </TextLink>
                        }
                        detail={`Paid in ${money(moneyIn)}`}
                      >
                        {money(revenue)}
                      </Row>
                    ))}
                  </Rows>
                )}
              </Section>
            </>
          );
        }}
      </QueryState>
    </Page>
  );
}

function Months({ label, columns, rows }: { label: string; columns: string[]; rows: ReactNode[][] }) {
  return (
    <Table.ScrollContainer minWidth={0} type="native" tabIndex={0}>
      <Table
        aria-label={label}
        tabularNums
        style={{ whiteSpace: "nowrap" }}
        data={{ head: ["Month", ...columns], body: rows }}
      />
    </Table.ScrollContainer>
  );
}
