import { Box, Group } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./blocks.module.css";

export type Tone = "good" | "warn" | "bad" | "plain";

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }) {
  return (
    <div className={classes.notice} data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      {action ? (
        <Group gap="xs">
          <Box flex="1 1 15rem">{children}</Box>
          {action}
        </Group>
      ) : (
        children
      )}
    </div>
  );
}

/** A state in a word. The colour only repeats what the word says. */
export function Status({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className={classes.status} data-tone={tone}>
      {children}
    </span>
  );
}
