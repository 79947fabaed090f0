import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { graphQuery, readAgain } from "@/api/queries";
import { useWorkspace } from "@/features/workspace/current";
import { importStates } from "./labels";
import { OneImport, RecentImports } from "./operations";

/** One import, read again each second while the server works on it. */
export function useImport(id: string) {
  const query = useQuery({
    ...graphQuery(OneImport, { id }, useWorkspace().id),
    refetchInterval: ({ state: { data } }) => !!data?.import && !!importStates[data.import.state].atWork && 1000,
  });
  // A run changes the balance, the day's limit and the links with no mutation from this tab.
  useDidUpdate(
    () => void readAgain(["imports", "links", "tags", "wallet", "usage", "standing", "statement", "auditLog"]),
    [query.data?.import?.state],
  );
  return query;
}

export function useRecentImports() {
  return useQuery({
    ...graphQuery(RecentImports, {}, useWorkspace().id),
    staleTime: 0,
    refetchInterval: ({ state: { data } }) => !!data?.imports.some(({ state }) => importStates[state].atWork) && 3000,
  });
}

export function useCanImport() {
  const { can, suspended } = useWorkspace();
  return can("LINKS_WRITE") && !suspended;
}

export function useOpenImport() {
  const navigate = useNavigate();
  const tenantId = useWorkspace().id;
  return (importId: string) => navigate({ to: "/w/$tenantId/links/imports/$importId", params: { tenantId, importId } });
}
