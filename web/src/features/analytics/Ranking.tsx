import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { fetchFile, useTenantId } from "@/api/client";
import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { DialogButton } from "@/components/Dialog";
import { download } from "@/components/download";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { ShowMore } from "@/components/Rows";
import { shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import { FigureTable } from "./FigureTable";
import { LinkLine } from "./operations";
import { hasResults, type Results } from "./results";
import type { Asked } from "./source";

const Ranked = graphql(
  `
  fragment Ranked on ClickStats {
    rankedLinks(after: $after, by: $by, currency: $currency) {
      totalCount nodes { ...LinkLine } pageInfo { hasNextPage endCursor }
    }
  }
`,
  [LinkLine],
);

const RankedLinks = graphql(
  `
  query RankedLinks($after: Cursor, $by: LinkRank, $currency: String, $days: DayRange, $filter: [ClickCondition!], $domain: String, $tag: String, $campaignId: ID, $shared: Boolean!, $token: String! = "", $pass: String, $converting: Boolean!) {
    tenant @skip(if: $shared) {
      stats(days: $days, filter: $filter, domain: $domain, tag: $tag, campaignId: $campaignId) { ...Ranked }
    }
    sharedStats(token: $token, pass: $pass) @include(if: $shared) { stats(days: $days, filter: $filter) { ...Ranked } }
  }
`,
  [Ranked],
);

type Rank = { label: string; by: ReturnType<typeof graphql.scalar<"LinkRank">>; currency?: string };
type Props = { asked: Asked; whole: Results };

export function RankingButton(props: Props) {
  return (
    <DialogButton label="Rank all" title="Every link, ranked" size="60rem" button={{ size: "xs" }}>
      {() => <Ranking {...props} />}
    </DialogButton>
  );
}

const byClicks: Rank = { label: "Most clicks", by: "CLICKS" };
const lastPage = { hasNextPage: false, endCursor: null };

function ranksFor(whole: Results): Rank[] {
  if (!hasResults(whole)) return [byClicks];
  return [
    byClicks,
    { label: "Most leads", by: "LEADS" },
    { label: "Most sales", by: "SALES" },
    ...(whole.revenue ?? []).map(({ currency }): Rank => ({ label: `Most ${currency}`, by: "REVENUE", currency })),
  ];
}

function Ranking({ asked, whole }: Props) {
  const tenantId = useTenantId();
  const ranks = ranksFor(whole);
  const [chosen, choose] = useState(byClicks.label);
  const { label, ...rank } = ranks.find(({ label }) => label === chosen) ?? byClicks;
  const query = usePagedQuery(
    RankedLinks,
    { ...asked, ...rank },
    ({ tenant, sharedStats }) => (tenant ?? sharedStats)?.stats.rankedLinks.pageInfo ?? lastPage,
  );
  const pages = query.data?.pages.flatMap(
    ({ tenant, sharedStats }) => (tenant ?? sharedStats)?.stats.rankedLinks ?? [],
  );
  // A link whose figures fall between two pages would come twice.
  const links = new Map(pages?.flatMap(({ nodes }) => nodes).map((link) => [link.shortUrl, link]));
  const file = useMutation({
    mutationFn: async () => download("ranking.csv", await fetchFile(exportPath(asked, rank), tenantId)),
  });
  return (
    <Stack>
      <Group justify="space-between" gap="xs">
        <Group gap="xs">
          <NativeSelect
            aria-label="Order"
            data={ranks.map(({ label }) => label)}
            value={label}
            onChange={({ target }) => choose(target.value)}
          />
          {pages?.[0] && <Text c="dimmed">{count(pages[0].totalCount, "link")}</Text>}
        </Group>
        {!asked.shared && (
          <Button variant="default" leftSection={<Download />} loading={file.isPending} onClick={() => file.mutate()}>
            Export all
          </Button>
        )}
      </Group>
      {file.error && <Notice tone="bad">The export failed. {file.error.message}</Notice>}
      <QueryState query={query}>
        {() => (
          <FigureTable
            label="Ranked links"
            of="Link"
            withResults={hasResults(whole)}
            rows={[...links.values()].map(({ id, shortUrl, title, ...figures }) => ({
              ...figures,
              key: shortUrl,
              name: (
                <>
                  {id && tenantId ? (
                    <TextLink to="/w/$tenantId/links/$linkId" params={{ tenantId, linkId: id }}>
                      {shortName(shortUrl)}
                    </TextLink>
                  ) : (
                    shortName(shortUrl)
                  )}
                  <Text c="dimmed" fz={13} lineClamp={1}>
                    {title}
                  </Text>
                </>
              ),
            }))}
          />
        )}
      </QueryState>
      <ShowMore query={query} />
    </Stack>
  );
}

function exportPath({ days, filter = [], domain, tag, campaignId }: Asked, rank: Omit<Rank, "label">) {
  const pairs = [
    ...Object.entries({ ...days, ...rank, domain, tag, campaignId }),
    ...filter.map(({ by, value }) => ["filter", `${by}:${value ?? ""}`]),
  ];
  return `/v1/exports/ranking?${new URLSearchParams(pairs.filter((pair): pair is string[] => !!pair[1]))}`;
}
