import { Box } from "@mantine/core";
import type { ErrorComponentProps } from "@tanstack/react-router";
import { Failure, Loading } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { PublicPage } from "./PublicPage";

export function NotFound() {
  return (
    <PublicPage
      title="Page not found"
      description="There is nothing at this address."
      footer={<TextLink to="/">Go to your links</TextLink>}
    />
  );
}

export function RoutePending() {
  return (
    <Box maw={960} mx="auto" p="md">
      <Loading />
    </Box>
  );
}

// Loading the page again also mends a script that an upgrade has replaced.
export function RouteFailure({ error }: ErrorComponentProps) {
  return (
    <Box maw={960} mx="auto" p="md">
      <Failure error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />
    </Box>
  );
}
