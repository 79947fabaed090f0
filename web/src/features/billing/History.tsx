import { ActionIcon, Button, Group, Stack, Text } from "@mantine/core";
import { ChevronLeft, ChevronRight, Download } from "lucide-react";
import { useState } from "react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { download } from "@/components/download";
import { Money, Movement } from "@/components/Money";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { count } from "@/components/text";

const StatementFields = graphql(`
  fragment StatementFields on Statement {
    opening { amount currency }
    closing { amount currency }
    lines { at kind description note workspace amount { amount currency } balance { amount currency } }
    byWorkspace { tenantId name links amount { amount currency } }
    csv
  }
`);

const Statement = graphql(
  `
  query Statement($month: String!, $of: ID!, $own: Boolean!) {
    tenant @include(if: $own) { statement(month: $month) { ...StatementFields } }
    tenantStatement(tenantId: $of, month: $month) @skip(if: $own) { ...StatementFields }
  }
`,
  [StatementFields],
);

// A statement's months and days are UTC's, wherever it is read.
const monthName = new Intl.DateTimeFormat(undefined, { month: "long", year: "numeric", timeZone: "UTC" });
const dayName = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** The workspace's own or, for an operator, that `of` any tenant. */
export function History({ of = "" }: { of?: string }) {
  const [monthsAgo, setMonthsAgo] = useState(0);
  const now = new Date();
  const start = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - monthsAgo));
  const month = start.toISOString().slice(0, 7);
  const query = useGraphQuery(Statement, { month, of, own: !of });
  const data = query.data?.tenant?.statement ?? query.data?.tenantStatement;
  const csv = data?.csv;

  const actions = (
    <>
      <Group gap={4}>
        <ActionIcon aria-label="Previous month" onClick={() => setMonthsAgo(monthsAgo + 1)}>
          <ChevronLeft />
        </ActionIcon>
        <Text fw={500} miw={116} ta="center" aria-live="polite">
          {monthName.format(start)}
        </Text>
        <ActionIcon aria-label="Next month" disabled={monthsAgo === 0} onClick={() => setMonthsAgo(monthsAgo - 1)}>
          <ChevronRight />
        </ActionIcon>
      </Group>
      <Button
        variant="default"
        size="xs"
        leftSection={<Download />}
        disabled={!csv}
        onClick={() => csv && download(`statement-${month}.csv`, new Blob([csv], { type: "text/csv;charset=utf-8" }))}
      >
        Download CSV
      </Button>
    </>
  );
  return (
    <Section title="History" description="A day’s links are one line. Days are in UTC." actions={actions}>
      <QueryState query={{ ...query, data }}>
        {(statement) => (
          <>
            {statement.byWorkspace.length > 0 && (
              <Rows label="By workspace">
                {statement.byWorkspace.map(({ tenantId, name, links, amount }) => (
                  <Row key={tenantId} title={name} detail={count(links, "link")}>
                    <Money {...amount} />
                  </Row>
                ))}
              </Rows>
            )}
            {statement.lines.length === 0 ? (
              <Text c="dimmed">No money moved in this month.</Text>
            ) : (
              <Rows label="History">
                {statement.lines.toReversed().map(({ at, kind, description, note, workspace, amount, balance }) => (
                  <Row
                    key={`${at} ${kind} ${workspace} ${balance.amount}`}
                    title={description}
                    detail={[dayName.format(new Date(at)), workspace, note].filter(Boolean).join(" · ")}
                  >
                    <Stack gap={0} ta="right">
                      <Movement {...amount} />
                      <Text c="dimmed" fz={13}>
                        <Money {...balance} />
                      </Text>
                    </Stack>
                  </Row>
                ))}
              </Rows>
            )}
            <Group justify="space-between" gap="0 16px" c="dimmed" fz={13}>
              <span>
                Opening balance <Money {...statement.opening} />
              </span>
              <span>
                Closing balance <Money {...statement.closing} />
              </span>
            </Group>
          </>
        )}
      </QueryState>
    </Section>
  );
}
