import { Button, Paper, Skeleton, Stack, Text } from "@mantine/core";
import { CircleAlert, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode } from "@/api/transport";
import { Notice } from "./Notice";
import { Tile } from "./Rows";

type Query<Data> = { data: Data | undefined; error: Error | null; refetch: () => unknown };

type Props<Data> = { query: Query<Data>; loading?: ReactNode; children: (data: Data) => ReactNode };

/** Shows a query's loading or error state, or hands its data to `children`. */
export function QueryState<Data>({ query, loading = <Loading />, children }: Props<Data>) {
  if (query.error && (query.data === undefined || hasCode(query.error, "FORBIDDEN"))) {
    return <Failure error={query.error} retry={query.refetch} />;
  }
  if (query.data === undefined) return loading;
  return (
    <>
      {query.error && <Notice tone="warn">This may be out of date. {query.error.message}</Notice>}
      {children(query.data)}
    </>
  );
}

export function Loading() {
  return (
    <Stack gap="xs" role="status" aria-label="Loading">
      <Skeleton h={56} radius="md" opacity={0.6} />
      <Skeleton h={56} radius="md" opacity={0.4} />
      <Skeleton h={56} radius="md" opacity={0.2} />
    </Stack>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }) {
  if (hasCode(error, "FORBIDDEN")) {
    return (
      <Empty icon={<Lock />} title="You do not have access to this">
        Your role does not allow it.
      </Empty>
    );
  }
  const again = (
    <Button variant="default" onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty icon={<CircleAlert />} title="This could not be loaded" action={again}>
        {error.message}
      </Empty>
    </div>
  );
}

type EmptyProps = { icon: ReactNode; title: string; action?: ReactNode; children: ReactNode };

export function Empty({ icon, title, action, children }: EmptyProps) {
  return (
    <Paper withBorder px="lg" py={56}>
      <Stack align="center" ta="center" gap={4}>
        <Tile>{icon}</Tile>
        <Text fw={600} mt="xs">
          {title}
        </Text>
        <Text c="dimmed" maw={380} mb={action ? "sm" : 0}>
          {children}
        </Text>
        {action}
      </Stack>
    </Paper>
  );
}
