import { Anchor, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { count } from "@/components/text";

const LinkStats = graphql(`
  query LinkStats($id: ID!) {
    link(id: $id) {
      clicks
      stats {
        clicks
        botClicks
        countries: breakdown(by: COUNTRY, first: 8) { value clicks }
        referrers: breakdown(by: REFERRER, first: 8) { value clicks }
      }
    }
  }
`);

const regions = new Intl.DisplayNames("en", { type: "region" });
const countryName = (code: string | null) => (code && /^[A-Z]{2}$/.test(code) && regions.of(code)) || "Unknown";

export function LinkClicks({ id }: { id: string }) {
  const query = useGraphQuery(LinkStats, { id }, { refetchInterval: 5000 });
  return (
    <Section title="Clicks">
      <QueryState query={query}>
        {({ link }) =>
          link && (
            <>
              <Group gap="sm" align="baseline">
                <Text fz={28} lh={1} fw={600}>
                  {count(link.clicks, "click")}
                </Text>
                <Text c="dimmed">
                  {link.stats.botClicks > 0
                    ? `and ${count(link.stats.botClicks, "visit")} by bots, not counted`
                    : "by people, all time"}
                </Text>
              </Group>
              <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="md">
                <Breakdown
                  title="Countries"
                  shares={link.stats.countries}
                  total={link.stats.clicks}
                  name={countryName}
                />
                <Breakdown
                  title="Referrers"
                  shares={link.stats.referrers}
                  total={link.stats.clicks}
                  name={(host) => host ?? "Direct"}
                />
              </SimpleGrid>
              <Anchor href="https://db-ip.com" target="_blank" rel="noreferrer" size="xs" c="dimmed" mr="auto">
                IP geolocation by DB-IP
              </Anchor>
            </>
          )
        }
      </QueryState>
    </Section>
  );
}

type BreakdownProps = {
  title: string;
  shares: { value: string | null; clicks: number }[];
  total: number;
  name: (value: string | null) => string;
};

function Breakdown({ title, shares, total, name }: BreakdownProps) {
  return (
    <Stack gap={4} miw={0}>
      <Text component="h3" size="xs" c="dimmed" fw={500} mb={2}>
        {title}
      </Text>
      {shares.length === 0 && <Text c="dimmed">None yet</Text>}
      {shares.map(({ value, clicks }) => (
        <Group
          key={value ?? ""}
          justify="space-between"
          wrap="nowrap"
          px={10}
          py={5}
          bdrs={6}
          bg={`linear-gradient(to right, var(--bar) ${(100 * clicks) / total}%, var(--canvas) 0)`}
        >
          <Text truncate>{name(value)}</Text>
          <Text fw={500}>{clicks.toLocaleString()}</Text>
        </Group>
      ))}
    </Stack>
  );
}
