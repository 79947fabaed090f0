import { CloseButton, Stack } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { usePagedQuery } from "@/api/queries";
import { Page } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { Rows, ShowMore } from "@/components/Rows";
import { PausedNotice } from "@/features/trust/Limits";
import { useWorkspace } from "@/features/workspace/current";
import { CreateLink } from "./CreateLink";
import { LinkFilters } from "./LinkFilters";
import { BulkActions } from "./list/BulkActions";
import { BulkCreate } from "./list/BulkCreate";
import { BulkReport, type Report } from "./list/BulkReport";
import { DeletedRow, LinkRow } from "./list/LinkRow";
import { NoLinks } from "./list/NoLinks";
import { Links } from "./list/operations";
import { useSelection } from "./list/selection";
import { filterOf, type LinkView } from "./view";

export default function LinksPage() {
  const { id: tenantId, can, suspended } = useWorkspace();
  const view = useSearch({ from: "/signedIn/w/$tenantId/links" });
  const navigate = useNavigate({ from: "/w/$tenantId/links" });
  const change = (patch: LinkView) =>
    navigate({ search: (old) => ({ ...old, ...patch }), replace: true, resetScroll: false });
  const canChange = can("LINKS_WRITE") && !suspended;
  const actions = (
    <>
      <ButtonLink to="/w/$tenantId/links/imports" params={{ tenantId }} variant="default">
        {canChange ? "Import and export" : "Export"}
      </ButtonLink>
      {canChange && <BulkCreate />}
    </>
  );
  return (
    <Page title="Links" actions={actions}>
      {canChange && <PausedNotice />}
      {canChange && <CreateLink />}
      <Stack gap="sm">
        <LinkFilters view={view} onChange={change} />
        <LinkList key={view.shelf} view={view} canChange={canChange} onChange={change} />
      </Stack>
    </Page>
  );
}

type ListProps = { view: LinkView; canChange: boolean; onChange: (patch: LinkView) => void };

function LinkList({ view, canChange, onChange }: ListProps) {
  const query = usePagedQuery(
    Links,
    { filter: filterOf(view), sort: view.sort ?? "NEWEST" },
    (page) => page.links.pageInfo,
  );
  const links = query.data?.pages.flatMap((page) => page.links.edges.map(({ node }) => node)) ?? [];
  const selection = useSelection(links);
  const [report, setReport] = useState<Report>();
  const deleted = view.shelf === "deleted";
  const dismiss = <CloseButton aria-label="Dismiss results" mb="auto" onClick={() => setReport(undefined)} />;
  return (
    <>
      {report && <BulkReport {...report} action={dismiss} />}
      {canChange && !deleted && links.length > 0 && (
        <BulkActions selection={selection} archived={view.shelf === "archived"} onReport={setReport} />
      )}
      <QueryState query={query}>
        {() =>
          links.length === 0 ? (
            <NoLinks view={view} canCreate={canChange} onChange={onChange} />
          ) : (
            <Rows label="Links">
              {links.map((link) =>
                deleted ? (
                  <DeletedRow key={link.id} link={link} view={view} canChange={canChange} />
                ) : (
                  <LinkRow key={link.id} link={link} view={view} selection={canChange ? selection : undefined} />
                ),
              )}
            </Rows>
          )
        }
      </QueryState>
      <ShowMore query={query} />
    </>
  );
}
