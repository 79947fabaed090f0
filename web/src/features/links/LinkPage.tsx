import { Anchor, Button, Group, Stack } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { ArrowLeft, Unlink } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { CopyButton } from "@/components/Copy";
import { ConfirmButton } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { readable, shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { LinkDashboard } from "@/features/analytics/LinkDashboard";
import { SplitTest } from "@/features/conversions/SplitTest";
import { useWorkspace } from "@/features/workspace/current";
import { EditLink } from "./EditLink";
import { LinkNotices } from "./LinkNotices";
import { type Link, LinkActivate, LinkDeactivate, LinkDelete, type LinkDetail, OneLink } from "./operations";
import { Archiving, Overview } from "./panels/Overview";
import { lastView, statusOf } from "./view";

export default function LinkPage() {
  const { tenantId, linkId } = useParams({ from: "/signedIn/w/$tenantId/links/$linkId" });
  const query = useGraphQuery(OneLink, { id: linkId });
  return (
    <Stack gap="sm">
      <TextLink
        to="/w/$tenantId/links"
        params={{ tenantId }}
        search={lastView(tenantId)}
        activeOptions={{ exact: true }}
        c="dimmed"
        mr="auto"
      >
        <Group component="span" gap={6}>
          <ArrowLeft /> All links
        </Group>
      </TextLink>
      <QueryState query={query}>
        {({ link }) =>
          link ? (
            <LinkDetails key={link.id} link={link} />
          ) : (
            <Page title="Link not found">
              <Empty icon={<Unlink />} title="There is no such link here">
                It may have been deleted. For 30 days, the list shows it under Recently deleted.
              </Empty>
            </Page>
          )
        }
      </QueryState>
    </Stack>
  );
}

function LinkDetails({ link }: { link: LinkDetail }) {
  const { can, suspended } = useWorkspace();
  const canChange = can("LINKS_WRITE") && !suspended;
  const blocked = link.state === "BLOCKED";
  const { label, tone } = statusOf(link);
  // The editor starts afresh from a restored version.
  const [restores, setRestores] = useState(0);
  return (
    <Page
      title={shortName(link.shortUrl)}
      description={
        <>
          Created <Time value={link.createdAt} /> ·{" "}
          <Anchor href="#clicks" underline="always">
            {count(link.clicks, "click")}
          </Anchor>
        </>
      }
      actions={
        <>
          {link.domainVerified ? <Status tone={tone}>{label}</Status> : <Status tone="bad">Domain not verified</Status>}
          <Button component="a" href={link.shortUrl} target="_blank" rel="noreferrer" variant="default">
            Open
          </Button>
          <CopyButton value={readable(link.shortUrl)} />
        </>
      }
    >
      <LinkNotices link={link} />
      <Overview link={link} canRestore={canChange && !blocked} onRestored={() => setRestores((n) => n + 1)} />
      <EditLink key={restores} link={link} readOnly={!canChange || blocked} />
      <div id="clicks" />
      {can("ANALYTICS_READ") && link.importedClicks > 0 && (
        <Notice tone="plain">
          Of this link’s {count(link.clicks, "click")}, {link.importedClicks.toLocaleString()} came with its import. The
          figures below leave those out.
        </Notice>
      )}
      {can("ANALYTICS_READ") && <SplitTest id={link.id} canEnd={canChange && !blocked} />}
      {can("ANALYTICS_READ") && <LinkDashboard id={link.id} code={link.code} />}
      {canChange && !blocked && <Archiving id={link.id} />}
      {canChange && !blocked && <Activation link={link} />}
      {canChange && <Deletion link={link} />}
    </Page>
  );
}

function Activation({ link: { id, state } }: { link: Link }) {
  const send = useSend();
  const activate = useAction(async () => (await send(LinkActivate, { id })).linkActivate, "Link activated");
  const deactivate = useAction(async () => (await send(LinkDeactivate, { id })).linkDeactivate, "Link deactivated");
  const [verb, action, description] =
    state === "DEACTIVATED"
      ? (["Activate", activate, "Visitors are told that this link is gone, until you turn it back on."] as const)
      : (["Deactivate", deactivate, "Stops the link for now. You can turn it back on at any time."] as const);
  const button = (
    <Button variant="default" loading={action.isPending} onClick={() => action.mutate()}>
      {verb}
    </Button>
  );
  return <Section title={`${verb} link`} description={description} actions={button} />;
}

function Deletion({ link }: { link: Link }) {
  const send = useSend();
  const navigate = useNavigate();
  const tenantId = useWorkspace().id;
  const button = (
    <ConfirmButton
      label="Delete"
      title={`Delete ${shortName(link.shortUrl)}?`}
      button={{ c: "var(--mantine-color-error)" }}
      submit={async () => (await send(LinkDelete, { id: link.id })).linkDelete}
      onSuccess={() =>
        navigate({
          to: "/w/$tenantId/links",
          params: { tenantId },
          search: lastView(tenantId),
          replace: true,
          ignoreBlocker: true,
        })
      }
      done="Link deleted"
    >
      The link stops working wherever it has been shared. For 30 days you can bring it back from Recently deleted. The
      code <b>{link.code}</b> is never reused for another link.
    </ConfirmButton>
  );
  return (
    <Section title="Delete link" description="Stops the link. It can be brought back for 30 days." actions={button} />
  );
}
