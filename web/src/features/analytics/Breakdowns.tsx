import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { Card, CardList } from "./Card";
import { Rest, Values } from "./CardRows";
import { dimensions, type OwnDimension, utmCard } from "./dimensions";
import type { Stats } from "./operations";
import { remainderOf } from "./results";

export function Breakdown({ title, tabs, stats }: { title: string; tabs: OwnDimension[]; stats: Stats }) {
  const [chosen, choose] = useState<string>();
  const by = tabs.find((tab) => tab === chosen) ?? tabs[0];
  const lines = by && stats[by];
  if (!by || !lines) return null;
  if (title === utmCard && !tabs.some((tab) => stats[tab]?.some(({ value }) => value !== null))) return null;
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
        <Values by={by} lines={lines} total={stats.clicks} />
        <Rest of={{ ...remainderOf(stats, lines), clicks: stats[`${by}_REST`] ?? 0 }} total={stats.clicks} />
      </CardList>
    </Card>
  );
}
