import { SegmentedControl, Text, UnstyledButton } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTenantId } from "@/api/client";
import type { ClickDimension } from "@/api/graphql";
import { shortName } from "@/components/shortUrls";
import classes from "./analytics.module.css";
import { Card, CardList } from "./Card";
import { dimensions } from "./dimensions";
import { percent } from "./format";
import type { Stats } from "./operations";
import { useNameOf } from "./routes";
import { ValueIcon } from "./ValueIcon";
import { useStatsView } from "./view";

export function Breakdown({ title, tabs, stats }: { title: string; tabs: ClickDimension[]; stats: Stats }) {
  const { has, toggle } = useStatsView();
  const nameOf = useNameOf();
  const [chosen, choose] = useState<string>();
  const by = tabs.find((tab) => tab === chosen) ?? tabs[0];
  const shares = by && stats[by];
  if (!by || !shares) return null;
  const picker = tabs.length > 1 && (
    <SegmentedControl
      aria-label={`${title} by`}
      size="xs"
      data={tabs.map((value) => ({ value, label: dimensions[value].label }))}
      value={by}
      onChange={choose}
    />
  );
  return (
    <Card title={title} tabs={picker}>
      <CardList key={by} label={dimensions[by].label}>
        {shares.map(({ value, clicks }) => (
          <li key={value ?? ""}>
            <UnstyledButton
              className={classes.share}
              aria-pressed={has({ by, value })}
              onClick={() => toggle({ by, value })}
            >
              <Share clicks={clicks} total={stats.clicks} largest={shares[0]?.clicks}>
                <ValueIcon by={by} value={value} />
                {nameOf(by, value)}
              </Share>
            </UnstyledButton>
          </li>
        ))}
        <Rest clicks={stats[`${by}_REST`] ?? 0} total={stats.clicks} />
      </CardList>
    </Card>
  );
}

export function TopLinks({ stats: { topLinks, clicks: total } }: { stats: Stats }) {
  const tenantId = useTenantId();
  const { view } = useStatsView();
  return (
    <Card title="Top links">
      <CardList label="Top links">
        {topLinks.map(({ id, shortUrl, title, clicks }) => {
          const share = (
            <Share clicks={clicks} total={total} largest={topLinks[0]?.clicks}>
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
        <Rest clicks={topLinks.reduce((rest, { clicks }) => rest - clicks, total)} total={total} />
      </CardList>
    </Card>
  );
}

function Rest({ clicks, total }: { clicks: number; total: number }) {
  if (clicks <= 0) return null;
  return (
    <li className={classes.share}>
      <Share clicks={clicks} total={total}>
        <span className={classes.aside}>All others</span>
      </Share>
    </li>
  );
}

type ShareProps = { clicks: number; total: number; largest?: number; children: ReactNode };

function Share({ clicks, total, largest, children }: ShareProps) {
  return (
    <>
      <span className={classes.shareName}>
        {largest && <span className={classes.bar} style={{ width: `${(100 * clicks) / largest}%` }} />}
        <Text span truncate display="block" pos="relative">
          {children}
        </Text>
      </span>{" "}
      <Text span fw={500} miw={48} ta="right">
        {clicks.toLocaleString()}
      </Text>{" "}
      <Text span c="dimmed" fz={12} w={36} ta="right">
        {percent(clicks / total)}
      </Text>
    </>
  );
}
