import { Group, Paper, SimpleGrid, Skeleton, Stack, Text } from "@mantine/core";
import { lazy, type ReactNode, Suspense } from "react";
import type { ClickInterval } from "@/api/graphql";
import classes from "./analytics.module.css";
import { Breakdown } from "./Breakdowns";
import { Card } from "./Card";
import { cards } from "./dimensions";
import { Funnel } from "./Funnel";
import { Headline } from "./Headline";
import type { Metric } from "./metrics";
import type { Stats } from "./operations";
import { RecentClicks } from "./RecentClicks";
import { hasResults } from "./results";
import { TopLinks } from "./TopLinks";

const ClickChart = lazy(() => import("./ClickChart"));
const WorldMap = lazy(() => import("./WorldMap"));

type Props = {
  stats: Stats;
  by: ClickInterval;
  metric?: Metric;
  timeZone: string;
  ofLink: boolean;
  controls?: ReactNode;
  /** Stands above the cards. */
  comparison?: ReactNode;
};

/** The headline, the chart and the cards. Without a click, there is only the first. */
export function Figures({ stats, by, metric, timeZone, ofLink, controls, comparison }: Props) {
  const [sources, locations, utm, ...others] = cards.map((card) => (
    <Breakdown key={card.title} stats={stats} {...card} />
  ));
  const cutShort = stats.measure && stats.measure.length < stats.series.length;
  return (
    <>
      <Paper component="section" aria-label="Clicks" withBorder>
        <Headline stats={stats} />
        {stats.clicks + stats.botClicks > 0 && (
          <div className={classes.chartArea}>
            <Group gap={6} pl={12} justify="space-between">
              {controls}
            </Group>
            <div className={classes.chart}>
              <Suspense fallback={<Skeleton h="100%" opacity={0.4} />}>
                <ClickChart stats={stats} metric={metric} by={by} timeZone={timeZone} />
              </Suspense>
            </div>
            <Text size="xs" c="dimmed" pl={16}>
              {stats.previous && "The dashed line is the period before. "}
              {cutShort && "This figure reaches back only as far as single clicks are kept."}
            </Text>
          </div>
        )}
      </Paper>
      {hasResults(stats) && <Funnel stats={stats} />}
      {comparison}
      {(stats.clicks > 0 || hasResults(stats)) && (
        <div className={classes.cards}>
          {!ofLink && <TopLinks stats={stats} />}
          {!ofLink && utm}
          {!ofLink && sources}
          <Card title="Map">
            <Suspense fallback={<Skeleton h={260} opacity={0.4} />}>
              <WorldMap shares={stats.COUNTRY} total={stats.clicks} />
            </Suspense>
          </Card>
          {locations}
          {ofLink && sources}
          {ofLink && utm}
          {others}
          {stats.recent.length > 0 && <RecentClicks clicks={stats.recent} ofLink={ofLink} timeZone={timeZone} />}
        </div>
      )}
    </>
  );
}

/** The shape of the figures, while they load. */
export function FiguresLoading() {
  return (
    <Stack role="status" aria-label="Loading" opacity={0.5}>
      <Skeleton h={410} radius={12} />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Skeleton h={340} radius={12} />
        <Skeleton h={340} radius={12} />
      </SimpleGrid>
    </Stack>
  );
}
