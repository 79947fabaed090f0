import { Button, Group, Stack, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ChartLine, Download, SearchX } from "lucide-react";
import { type ComponentType, Fragment, type ReactNode } from "react";
import { download } from "@/components/download";
import { Notice, Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { OutsideLink } from "@/shell/Brand";
import classes from "./analytics.module.css";
import { FilterChips, IntervalPicker, MetricPicker, RangePicker } from "./Controls";
import { Figures, FiguresLoading } from "./Figures";
import type { Stats } from "./operations";
import { todayIn } from "./range";
import { hasResults } from "./results";
import { type ChartQuestion, type Question, questionOf, useStatsView } from "./view";

type Props = {
  /** Tells these figures from all others in the cache. */
  subject: string;
  /** Part of the exported file's name. */
  name: string;
  timeZone: string;
  ofLink: boolean;
  /** Each gives nothing once the link or the share has gone. */
  read: (question: ChartQuestion) => Promise<Stats | undefined>;
  readCsv: (question: Question) => Promise<string | undefined>;
  /** More controls: beside the range, and beside the export. */
  scope?: ReactNode;
  actions?: ReactNode;
  /** Stands above the cards. */
  comparison?: ReactNode;
  /** Wraps the words for no clicks, and may show something else in their place. */
  WhenEmpty?: ComponentType<{ children: ReactNode }>;
};

function present<Value>(value: Value | undefined) {
  if (value === undefined) throw new Error("These figures are no longer available.");
  return value;
}

/** The figures of a link or a workspace, for a member or on a shared page. */
export function Dashboard({
  subject,
  name,
  timeZone,
  ofLink,
  read,
  readCsv,
  scope,
  actions,
  comparison,
  WhenEmpty = Fragment,
}: Props) {
  const { view } = useStatsView();
  const question = questionOf(view, timeZone);
  const today = todayIn(timeZone);
  const live = !question.days || (question.days.first <= today && today <= question.days.last);
  const query = useQuery({
    queryKey: ["stats", subject, timeZone, view],
    queryFn: async () => {
      // Worked out afresh, so that a page left open moves on at midnight.
      const asked = questionOf(view, timeZone);
      const { metric } = view;
      return { stats: present(await read({ ...asked, metric, measured: !!metric })), by: asked.by, metric };
    },
    placeholderData: keepPreviousData,
    // It pauses while the tab is hidden.
    refetchInterval: live && 5000,
  });
  const csv = useMutation({
    mutationFn: async () => {
      const range = question.days ? `${question.days.first}-to-${question.days.last}` : "all-time";
      download(`clicks-${name}-${range}.csv`, new Blob([present(await readCsv(question))], { type: "text/csv" }));
    },
  });

  return (
    <Stack>
      <Group gap="xs" justify="space-between">
        <Group gap="xs">
          <RangePicker days={question.days} today={today} />
          {scope}
          {live && !query.error && <Status tone="good">Live</Status>}
        </Group>
        <Group gap="xs">
          <Button variant="default" leftSection={<Download />} loading={csv.isPending} onClick={() => csv.mutate()}>
            Export CSV
          </Button>
          {actions}
        </Group>
      </Group>
      <FilterChips />
      {csv.error && <Notice tone="bad">The export failed. {csv.error.message}</Notice>}
      <QueryState query={query} loading={<FiguresLoading />}>
        {({ stats, by, metric }) => (
          <Stack className={classes.figures} aria-busy={query.isPlaceholderData}>
            {stats.filteredFrom && <CutShort from={stats.filteredFrom} timeZone={timeZone} />}
            <Figures
              {...{ stats, by, metric, timeZone, ofLink, comparison }}
              controls={
                <>
                  <MetricPicker />
                  <IntervalPicker {...question} />
                </>
              }
            />
            {stats.clicks === 0 && !hasResults(stats) && (
              <WhenEmpty>
                <NoClicks live={live} />
              </WhenEmpty>
            )}
          </Stack>
        )}
      </QueryState>
      <Text size="xs" c="dimmed">
        Times are in {timeZone.replaceAll("_", " ")}.{" "}
        <OutsideLink href="https://db-ip.com">IP geolocation by DB-IP</OutsideLink>
      </Text>
    </Stack>
  );
}

function CutShort({ from, timeZone }: { from: string; timeZone: string }) {
  const day = new Date(from).toLocaleDateString(undefined, { dateStyle: "long", timeZone });
  return (
    <Notice tone="warn">
      These figures begin on {day}, because filters cannot reach further back. Clear them to see the whole range.
    </Notice>
  );
}

function NoClicks({ live }: { live: boolean }) {
  const { view, change } = useStatsView();
  if (view.filter) {
    return (
      <Empty icon={<SearchX />} title="No clicks match">
        Remove a filter, or choose a longer range.
      </Empty>
    );
  }
  const allTime = view.range === "all";
  const widen = (
    <Button variant="default" onClick={() => change({ range: "all", first: undefined, last: undefined })}>
      Show all time
    </Button>
  );
  return (
    <Empty
      icon={<ChartLine />}
      title={allTime ? "No clicks yet" : "No clicks in this range"}
      action={!allTime && widen}
    >
      {live ? "New clicks appear here within seconds." : "Nobody clicked on these days."}
    </Empty>
  );
}
