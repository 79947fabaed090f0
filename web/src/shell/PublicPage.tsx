import { Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useService } from "@/api/viewer";
import { useTitle } from "@/components/useTitle";
import { Logo, ServiceLinks } from "./Brand";

type Props = { title: string; description?: ReactNode; footer?: ReactNode; children?: ReactNode };

/** The frame of every screen that needs no sign-in. */
export function PublicPage({ title, description, footer, children }: Props) {
  const { name } = useService();
  useTitle(title);
  return (
    <Stack component="main" maw={432} mx="auto" px="md" pt="12vh" pb="xl" gap="lg">
      <Stack align="center" ta="center" gap={6}>
        <Logo size={40} alt={name} />
        <Title order={1} mt="sm">
          {title}
        </Title>
        {description && (
          <Text c="dimmed" style={{ overflowWrap: "anywhere" }}>
            {description}
          </Text>
        )}
      </Stack>
      {children && (
        <Paper withBorder p={24}>
          <Stack>{children}</Stack>
        </Paper>
      )}
      {footer && (
        <Text c="dimmed" ta="center">
          {footer}
        </Text>
      )}
      <ServiceLinks justify="center" />
    </Stack>
  );
}
