import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  queryOptions,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { nameOf, type Topic, takeChanges, topicsOf } from "./changes";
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
  mutationCache: new MutationCache({
    // A refusal may mean that the person's role has changed.
    onSettled: (_, error) =>
      void readAgain(hasCode(error, "FORBIDDEN") ? [...standing, ...takeChanges()] : takeChanges()),
  }),
});

/** Who the person is, and what they may do here. */
export const standing: Topic[] = ["viewer", "scopes"];

/** What is on screen and reads one of the topics is fetched again now, and the rest when it is next shown. */
export function readAgain(topics: Topic[]) {
  return queryClient.invalidateQueries({
    predicate: ({ meta }) => topics.some((topic) => (meta?.topics as string[] | undefined)?.includes(topic)),
  });
}

function identify(operation: { definitions: readonly object[] }, variables: unknown, tenantId?: string) {
  return { queryKey: [tenantId, nameOf(operation), variables], meta: { topics: topicsOf(operation) } };
}

/** How long a screen that is left open can miss what someone else has done. Hidden tabs ask nothing. */
export const pollEvery = 10_000;

export function graphQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  tenantId?: string,
) {
  return queryOptions({
    ...identify(operation, variables, tenantId),
    queryFn: () => send(operation, variables, tenantId),
  });
}

/** Reads from the workspace in the address. An operation's name is its cache key, so it must be unique. */
export function useGraphQuery<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  options?: { enabled?: boolean; refetchInterval?: number | false },
) {
  return useQuery({ ...graphQuery(operation, variables, useTenantId()), refetchInterval: pollEvery, ...options });
}

/** The same, for an operation that pages with `$after`. */
export function usePagedQuery<Result, Variables extends { after?: string | null }>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  pageInfo: (page: Result) => { hasNextPage: boolean; endCursor: string | null },
) {
  const tenantId = useTenantId();
  return useInfiniteQuery({
    ...identify(operation, variables, tenantId),
    queryFn: ({ pageParam }) => send(operation, { ...variables, after: pageParam }, tenantId),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (pageInfo(page).hasNextPage ? pageInfo(page).endCursor : null),
    placeholderData: keepPreviousData,
  });
}
