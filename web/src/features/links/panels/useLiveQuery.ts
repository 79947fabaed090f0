import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTenantId } from "@/api/client";
import type { Operation } from "@/api/graphql";
import { graphQuery } from "@/api/queries";

/** Asks again once the variables have stopped changing, and keeps the last answer on screen meanwhile. */
export function useLiveQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
) {
  const wanted = JSON.stringify(variables);
  const [settled] = useDebouncedValue(wanted, 250);
  const query = useQuery({
    ...graphQuery(operation, JSON.parse(settled) as Variables, useTenantId()),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { data: query.data, error: query.error, outdated: wanted !== settled || query.isPlaceholderData };
}
