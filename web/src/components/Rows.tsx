import { Button, Group, Paper, Text } from "@mantine/core";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Children, type ReactNode } from "react";
import classes from "./blocks.module.css";

/** A list of things. Unlike a table, it folds to fit a phone. */
export function Rows({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Paper withBorder>
      <ul className={classes.rows} aria-label={label}>
        {children}
      </ul>
    </Paper>
  );
}

type RowProps = { control?: ReactNode; icon?: ReactNode; title: ReactNode; detail?: ReactNode; children?: ReactNode };

export function Row({ control, icon, title, detail, children }: RowProps) {
  return (
    <li className={classes.row}>
      {control}
      {icon && <Tile>{icon}</Tile>}
      <div className={classes.rowBody}>
        <div className={classes.rowText}>
          <Text component="div" fw={500}>
            {title}
          </Text>
          <Text component="div" c="dimmed" fz={13}>
            {detail}
          </Text>
        </div>
        {Children.toArray(children).length > 0 && <Group gap="sm">{children}</Group>}
      </div>
    </li>
  );
}

export function Tile({ children }: { children: ReactNode }) {
  return (
    <span className={classes.tile} aria-hidden>
      {children}
    </span>
  );
}

export function initial(name: string) {
  return [...name.trim()][0]?.toUpperCase();
}

export function ShowMore({ query }: { query: UseInfiniteQueryResult }) {
  if (!query.hasNextPage) return null;
  return (
    <Button variant="default" mx="auto" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show more
    </Button>
  );
}
