import { Paper, Title } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./analytics.module.css";

/** One tile of the dashboard. Its height is fixed, so that nothing moves as figures arrive. */
export function Card({ title, tabs, children }: { title: string; tabs?: ReactNode; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={title} withBorder className={classes.card}>
      <div className={classes.cardHead}>
        <Title order={2}>{title}</Title>
        {tabs}
      </div>
      {children}
    </Paper>
  );
}

export function CardList({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <ul className={classes.list} aria-label={label} tabIndex={0}>
      {children}
    </ul>
  );
}
