import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  queryOptions,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { send, useTenantId } from "./client";
import type { Operation } from "./graphql";
import { hasCode } from "./transport";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5000,
      networkMode: "always",
      retry: (failures, error) => failures < 1 && hasCode(error, "UNAVAILABLE"),
    },
    // A mutation's variables may hold a password, so none is kept.
    mutations: { gcTime: 0, networkMode: "always" },
  },
  // After any change, what is on screen is read again. No feature has to know what else it affects.
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});

function keyOf(operation: { definitions: readonly object[] }, variables: unknown, tenantId?: string) {
  const [definition] = operation.definitions as { name?: { value: string } }[];
  return [tenantId, definition?.name?.value, variables];
}

export function graphQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  tenantId?: string,
) {
  return queryOptions({
    queryKey: keyOf(operation, variables, tenantId),
    queryFn: () => send(operation, variables, tenantId),
  });
}

/** Reads from the workspace in the address. An operation's name is its cache key, so it must be unique. */
export function useGraphQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  options?: { enabled?: boolean; refetchInterval?: number },
) {
  return useQuery({ ...graphQuery(operation, variables, useTenantId()), ...options });
}

/** The same, for an operation that pages with `$after`. */
export function usePagedQuery<Result, Variables extends { after?: string | null }>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  pageInfo: (page: Result) => { hasNextPage: boolean; endCursor: string | null },
) {
  const tenantId = useTenantId();
  return useInfiniteQuery({
    queryKey: keyOf(operation, variables, tenantId),
    queryFn: ({ pageParam }) => send(operation, { ...variables, after: pageParam }, tenantId),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (pageInfo(page).hasNextPage ? pageInfo(page).endCursor : null),
    placeholderData: keepPreviousData,
  });
}
