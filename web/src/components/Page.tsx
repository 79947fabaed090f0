import { Box, Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useTitle } from "./useTitle";

type Props = { title: string; description?: ReactNode; actions?: ReactNode; children?: ReactNode };

function Heading({ order, title, description, actions }: Props & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" gap="sm">
      <Box flex={description ? "1 1 15rem" : "1 1 auto"} miw={0}>
        <Title order={order}>{title}</Title>
        {description && (
          <Text c="dimmed" mt={2}>
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

/** The frame of every signed-in screen. */
export function Page({ children, ...heading }: Props) {
  useTitle(heading.title);
  return (
    <Stack gap="md">
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

/** A card with a heading: one topic of a page. */
export function Section({ children, ...heading }: Props) {
  return (
    <Paper component="section" aria-label={heading.title} withBorder p="lg">
      <Stack>
        <Heading order={2} {...heading} />
        {children}
      </Stack>
    </Paper>
  );
}
