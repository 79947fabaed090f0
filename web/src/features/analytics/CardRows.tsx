import { Text, UnstyledButton } from "@mantine/core";
import type { ReactNode } from "react";
import type { ClickDimension } from "@/api/graphql";
import classes from "./analytics.module.css";
import { percent } from "./format";
import { hasResults, type Results, resultsInWords } from "./results";
import { useNameOf } from "./routes";
import { ValueIcon } from "./ValueIcon";
import { useStatsView } from "./view";

type Figures = Results & { clicks: number };

type ShareProps = { of: Figures; total: number; largest?: number; children: ReactNode };

/** The inside of one row of a card. */
export function Share({ of, total, largest, children }: ShareProps) {
  return (
    <>
      <span className={classes.shareName}>
        {!!largest && <span className={classes.bar} style={{ width: `${(100 * of.clicks) / largest}%` }} />}
        <Text span truncate display="block" pos="relative">
          {children}
        </Text>
      </span>{" "}
      <Text span fw={500} miw={48} ta="right">
        {of.clicks.toLocaleString()}
      </Text>{" "}
      <Text span c="dimmed" fz={12} w={36} ta="right">
        {percent(total && of.clicks / total)}
      </Text>
      {hasResults(of) && <span className={classes.results}> {resultsInWords(of)}</span>}
    </>
  );
}

type ValuesProps = { by: ClickDimension; lines: (Figures & { value: string | null })[]; total: number };

/** A row for each value, which filters by it when pressed. */
export function Values({ by, lines, total }: ValuesProps) {
  const { has, toggle } = useStatsView();
  const nameOf = useNameOf();
  return lines.map(({ value, ...figures }) => (
    <li key={value ?? ""}>
      <UnstyledButton className={classes.share} aria-pressed={has({ by, value })} onClick={() => toggle({ by, value })}>
        <Share of={figures} total={total} largest={lines[0]?.clicks}>
          <ValueIcon by={by} value={value} />
          {nameOf(by, value)}
        </Share>
      </UnstyledButton>
    </li>
  ));
}

export function Rest({ of, total }: { of: Figures; total: number }) {
  if (of.clicks <= 0 && !hasResults(of)) return null;
  return (
    <li className={classes.share}>
      <Share of={of} total={total}>
        <span className={classes.aside}>All others</span>
      </Share>
    </li>
  );
}
