import { Button, Group, Stack, Text } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Link2, MousePointerClick, SearchX } from "lucide-react";
import { usePagedQuery } from "@/api/queries";
import { CopyIconButton } from "@/components/Copy";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count, withoutScheme } from "@/components/text";
import { Sparkline } from "@/features/analytics/Sparkline";
import { PausedNotice } from "@/features/trust/Limits";
import { useWorkspace } from "@/features/workspace/current";
import { CreateLink } from "./CreateLink";
import { LinkFilters } from "./LinkFilters";
import { Links, type ListedLink } from "./operations";
import { type LinkView, linkStates } from "./view";

export default function LinksPage() {
  const { can, suspended } = useWorkspace();
  const view = useSearch({ from: "/signedIn/w/$tenantId/links" });
  const navigate = useNavigate({ from: "/w/$tenantId/links" });
  const change = (patch: LinkView) =>
    navigate({ search: (old) => ({ ...old, ...patch }), replace: true, resetScroll: false });
  const query = usePagedQuery(
    Links,
    { filter: { search: view.q, state: view.state }, sort: view.sort ?? "NEWEST" },
    (page) => page.links.pageInfo,
  );
  const canCreate = can("LINKS_WRITE") && !suspended;

  const clear = (
    <Button variant="default" onClick={() => change({ q: undefined, state: undefined })}>
      Clear filters
    </Button>
  );
  const empty =
    view.q || view.state ? (
      <Empty icon={<SearchX />} title="No links match" action={clear}>
        Search looks in each link’s code, destination and title.
      </Empty>
    ) : (
      <Empty icon={<Link2 />} title="No links yet">
        {canCreate
          ? "Paste a URL above and press Enter to make your first."
          : "Links that your team makes will appear here."}
      </Empty>
    );

  return (
    <Page title="Links">
      {canCreate && <PausedNotice />}
      {canCreate && <CreateLink />}
      <Stack gap="sm">
        <LinkFilters view={view} onChange={change} />
        <QueryState query={query}>
          {({ pages }) => {
            const links = pages.flatMap((page) => page.links.edges);
            if (links.length === 0) return empty;
            return (
              <Rows label="Links">
                {links.map(({ node }) => (
                  <LinkRow key={node.id} link={node} />
                ))}
              </Rows>
            );
          }}
        </QueryState>
        <ShowMore query={query} />
      </Stack>
    </Page>
  );
}

function LinkRow({ link }: { link: ListedLink }) {
  const tenantId = useWorkspace().id;
  const name = withoutScheme(link.shortUrl);
  const { label, tone } = linkStates[link.state];
  return (
    <Row
      title={
        <Group gap={4} wrap="nowrap">
          <TextLink
            to="/w/$tenantId/links/$linkId"
            params={{ tenantId, linkId: link.id }}
            c="inherit"
            fw={550}
            truncate
          >
            {name}
          </TextLink>
          <CopyIconButton value={link.shortUrl} label={`Copy ${name}`} />
        </Group>
      }
      detail={
        <Text inherit truncate>
          {link.title && `${link.title} · `}
          {withoutScheme(link.url)}
        </Text>
      }
    >
      {!link.domainVerified && <Status tone="bad">Domain not verified</Status>}
      {link.broken && <Status tone="warn">Broken destination</Status>}
      {link.state !== "ACTIVE" && <Status tone={tone}>{label}</Status>}
      <Text c="dimmed" fz={13} visibleFrom="sm">
        <Time value={link.createdAt} />
      </Text>
      <Sparkline days={link.recentDays} />
      <Group gap={6} fz={13} miw={{ sm: 116 }} justify="flex-end">
        <MousePointerClick color="var(--mantine-color-dimmed)" />
        {count(link.clicks, "click")}
      </Group>
    </Row>
  );
}
