import { Box, Stack } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { useGraphQuery, usePagedQuery } from "@/api/queries";
import { Page } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { Rows, ShowMore } from "@/components/Rows";
import { PausedNotice } from "@/features/trust/Limits";
import { useWorkspace } from "@/features/workspace/current";
import { CreateLink } from "./CreateLink";
import { FirstSteps } from "./FirstSteps";
import { LinkFilters } from "./LinkFilters";
import { BulkActions } from "./list/BulkActions";
import { BulkCreate } from "./list/BulkCreate";
import { BulkProgress, type Started } from "./list/BulkProgress";
import { DeletedRow, LinkRow } from "./list/LinkRow";
import { NoLinks } from "./list/NoLinks";
import { Links, LinkTotal } from "./list/operations";
import { useSelection } from "./list/selection";
import { useSiteIcons } from "./list/useSiteIcons";
import { filterOf, isFiltered, type LinkView, rememberView, usualSort } from "./view";

export default function LinksPage() {
  const { id: tenantId, can, suspended } = useWorkspace();
  const view = useSearch({ from: "/signedIn/w/$tenantId/links" });
  const navigate = useNavigate({ from: "/w/$tenantId/links" });
  const change = (patch: LinkView) =>
    navigate({ search: (old) => ({ ...old, ...patch }), replace: true, resetScroll: false });
  useEffect(() => rememberView(tenantId, view), [tenantId, view]);
  const canChange = can("LINKS_WRITE") && !suspended;
  const actions = (
    <>
      <ButtonLink to="/w/$tenantId/links/imports" params={{ tenantId }} variant="default" px="sm">
        {canChange ? "Import and export" : "Export"}
      </ButtonLink>
      {canChange && <BulkCreate />}
    </>
  );
  return (
    <Page title="Links" actions={actions}>
      {canChange && <PausedNotice />}
      {canChange && <CreateLink />}
      <Stack gap={6}>
        <LinkFilters view={view} onChange={change} />
        <LinkList key={view.shelf} view={view} canChange={canChange} onChange={change} />
      </Stack>
    </Page>
  );
}

type ListProps = { view: LinkView; canChange: boolean; onChange: (patch: LinkView) => void };

function LinkList({ view, canChange, onChange }: ListProps) {
  const filter = filterOf(view);
  const query = usePagedQuery(Links, { filter, sort: view.sort ?? usualSort }, (page) => page.links.pageInfo);
  const total = useGraphQuery(LinkTotal, { filter }, { refetchInterval: false }).data?.links.totalCount;
  const links = query.data?.pages.flatMap((page) => page.links.edges.map(({ node }) => node)) ?? [];
  // Until a new filter's rows arrive, the old ones are only a picture.
  const outdated = query.isPlaceholderData;
  const selection = useSelection({ shown: outdated ? [] : links, filter, total: outdated ? undefined : total });
  const [started, setStarted] = useState<Started>();
  const iconOf = useSiteIcons(links);
  const ListedRow = view.shelf === "deleted" ? DeletedRow : LinkRow;
  const isNew = total !== undefined && total < 5 && !isFiltered(view) && !view.shelf;
  return (
    <>
      {started && <BulkProgress key={started.change.id} {...started} onReplaced={setStarted} />}
      {(links.length > 0 || selection.count > 0) && (
        <BulkActions selection={selection} shelf={view.shelf} canChange={canChange} onStarted={setStarted} />
      )}
      <QueryState query={query}>
        {() => (
          <Box inert={outdated} opacity={outdated ? 0.5 : 1}>
            {links.length === 0 ? (
              <NoLinks view={view} canCreate={canChange} onChange={onChange} />
            ) : (
              <Rows label="Links">
                {links.map((link) => (
                  <ListedRow
                    key={link.id}
                    link={link}
                    icon={iconOf(link)}
                    view={view}
                    selection={canChange ? selection : undefined}
                  />
                ))}
              </Rows>
            )}
          </Box>
        )}
      </QueryState>
      <ShowMore query={query} />
      {canChange && isNew && <FirstSteps />}
    </>
  );
}
