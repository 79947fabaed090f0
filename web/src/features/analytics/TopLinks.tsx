import { Box, Group, SegmentedControl } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { useTenantId } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { QueryState } from "@/components/QueryState";
import { shortName } from "@/components/shortUrls";
import classes from "./analytics.module.css";
import { Card, CardList } from "./Card";
import { Rest, Share, Values } from "./CardRows";
import { dimensions, type LinkGroup } from "./dimensions";
import { Line, type Stats } from "./operations";
import { RankingButton } from "./Ranking";
import { remainderOf } from "./results";
import { type Asked, useSource } from "./source";
import { useStatsView } from "./view";

const LinkGroups = graphql(
  `
  query LinkGroups($by: ClickDimension!, $days: DayRange, $filter: [ClickCondition!], $domain: String, $tag: String, $campaignId: ID, $shared: Boolean!, $token: String! = "", $pass: String, $converting: Boolean!) {
    tenant @skip(if: $shared) {
      stats(days: $days, filter: $filter, domain: $domain, tag: $tag, campaignId: $campaignId) { clicks breakdown(by: $by) { ...Line } }
    }
    sharedStats(token: $token, pass: $pass) @include(if: $shared) { stats(days: $days, filter: $filter) { clicks breakdown(by: $by) { ...Line } } }
  }
`,
  [Line],
);

export function TopLinks({ stats }: { stats: Stats }) {
  const asked = useSource();
  const [chosen, choose] = useState("");
  const groups: LinkGroup[] = asked?.shared ? ["DOMAIN"] : ["TAG", "DOMAIN"];
  const by = groups.find((group) => group === chosen);
  const tabs = asked && (
    <Group gap={6}>
      <SegmentedControl
        aria-label="Top links by"
        size="xs"
        data={[{ value: "", label: "Link" }, ...groups.map((value) => ({ value, label: dimensions[value].label }))]}
        value={by ?? ""}
        onChange={choose}
      />
      <RankingButton asked={asked} whole={stats} />
    </Group>
  );
  return (
    <Card title="Top links" tabs={tabs}>
      {by && asked ? <Groups by={by} asked={asked} /> : <Links stats={stats} />}
    </Card>
  );
}

function Groups({ by, asked }: { by: LinkGroup; asked: Asked }) {
  const query = useGraphQuery(LinkGroups, { by, ...asked }, { refetchInterval: 60_000 });
  const stats = (query.data?.tenant ?? query.data?.sharedStats)?.stats;
  if (!stats)
    return (
      <Box px="sm">
        <QueryState query={query}>{() => null}</QueryState>
      </Box>
    );
  return (
    <CardList label={dimensions[by].label}>
      <Values by={by} lines={stats.breakdown} total={stats.clicks} />
    </CardList>
  );
}

function Links({ stats }: { stats: Stats }) {
  const tenantId = useTenantId();
  const { view } = useStatsView();
  const { topLinks, clicks: total } = stats;
  const unlisted = topLinks.reduce((rest, { clicks }) => rest - clicks, total);
  return (
    <CardList label="Top links">
      {topLinks.map(({ id, shortUrl, title, ...figures }) => {
        const share = (
          <Share of={figures} total={total} largest={topLinks[0]?.clicks}>
            {shortName(shortUrl)}
            {title && <span className={classes.aside}> · {title}</span>}
          </Share>
        );
        return (
          <li key={shortUrl}>
            {id && tenantId ? (
              <Link
                to="/w/$tenantId/links/$linkId"
                params={{ tenantId, linkId: id }}
                search={{ ...view, domain: undefined, tag: undefined }}
                className={classes.share}
              >
                {share}
              </Link>
            ) : (
              <div className={classes.share}>{share}</div>
            )}
          </li>
        );
      })}
      <Rest of={{ ...remainderOf(stats, topLinks), clicks: unlisted }} total={total} />
    </CardList>
  );
}
