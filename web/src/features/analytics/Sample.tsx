import { Stack } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { Figures } from "./Figures";
import type { Stats } from "./operations";

const EverClicked = graphql(`query EverClicked { tenant { stats { clicks } } }`);

const day = 86_400_000;

function sample(): Stats {
  const seriesOf = (daysAgo: number, level: number) =>
    Array.from({ length: 30 }, (_, place) => ({
      at: new Date(Date.now() - (daysAgo + 29 - place) * day).toISOString(),
      clicks: Math.round(level + place * 1.5 + 18 * Math.sin(place * 0.9)),
    }));
  const sumOf = (series: Stats["series"]) => series.reduce((sum, { clicks }) => sum + clicks, 0);
  const [series, earlier] = [seriesOf(0, 70), seriesOf(30, 45)];
  const clicks = sumOf(series);
  const shares = (...values: (string | null)[]) =>
    values.map((value, place) => ({ value, clicks: Math.round(clicks * 0.45 * 0.55 ** place) }));
  return {
    clicks,
    scans: Math.round(clicks * 0.3),
    botClicks: Math.round(clicks * 0.1),
    estimatedVisitors: Math.round(clicks * 0.7),
    filteredFrom: null,
    series,
    previous: { series: earlier, clicks: sumOf(earlier), estimatedVisitors: Math.round(sumOf(earlier) * 0.7) },
    topLinks: shares("menu", "spring-sale", "app", "jobs").map(({ value, clicks }) => ({
      id: null,
      shortUrl: `sample.example/${value}`,
      title: null,
      clicks,
    })),
    recent: [],
    COUNTRY: shares("GH", "NG", "GB", "KE", "DE"),
    REFERRER: shares(null, "instagram.com", "google.com", "linkedin.com"),
    DEVICE: shares("Mobile", "Desktop", "Tablet"),
    ...{ REGION: [], CITY: [], BROWSER: [], OS: [], LANGUAGE: [], ENTRY: [] },
    ...{ COUNTRY_REST: 0, REGION_REST: 0, CITY_REST: 0, REFERRER_REST: 0, DEVICE_REST: 0, BROWSER_REST: 0 },
    ...{ UTM_SOURCE: [], UTM_MEDIUM: [], UTM_CAMPAIGN: [], UTM_TERM: [], UTM_CONTENT: [] },
    ...{ UTM_SOURCE_REST: 0, UTM_MEDIUM_REST: 0, UTM_CAMPAIGN_REST: 0, UTM_TERM_REST: 0, UTM_CONTENT_REST: 0 },
    ...{ OS_REST: 0, LANGUAGE_REST: 0, ENTRY_REST: 0 },
  };
}

/** What the dashboard will look like, for a workspace that has never had a click. Any other gets the children. */
export function SampleUntilClicked({ children }: { children: React.ReactNode }) {
  const { data, isPending } = useGraphQuery(EverClicked, {});
  if (isPending) return null;
  if (data?.tenant.stats.clicks !== 0) return children;
  return (
    <Stack component="section" aria-label="Sample">
      <Notice tone="warn">
        <b>No clicks yet, so the figures below are made up.</b> Yours take their place within seconds of the first
        click.
      </Notice>
      <Stack inert aria-hidden opacity={0.6}>
        <Figures stats={sample()} by="DAY" timeZone="UTC" ofLink={false} />
      </Stack>
    </Stack>
  );
}
