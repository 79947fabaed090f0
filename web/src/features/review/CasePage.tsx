import { Group, Stack } from "@mantine/core";
import { useParams, useSearch } from "@tanstack/react-router";
import { ArrowLeft, SearchX } from "lucide-react";
import { useGraphQuery } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Time } from "@/components/Time";
import { CaseActions } from "./CaseActions";
import { Content, Destinations, Edits, Findings, Related, TenantRecord, Trend } from "./CaseFile";
import type { QueueView } from "./labels";
import { type Case, OneCase } from "./operations";
import { CaseStatus, caseTitle, LinkStatus } from "./parts";

export default function CasePage() {
  const { caseId } = useParams({ from: "/signedIn/review/cases/$caseId" });
  const view = useSearch({ from: "/signedIn/review/cases/$caseId" });
  const query = useGraphQuery(OneCase, { id: caseId }, { refetchInterval: 15_000 });
  return (
    <Stack gap="sm">
      <TextLink to="/review/cases" search={view} activeOptions={{ exact: true }} c="dimmed" mr="auto">
        <Group component="span" gap={6}>
          <ArrowLeft /> All cases
        </Group>
      </TextLink>
      <QueryState query={query}>
        {({ case: item }) =>
          item ? (
            <CaseDetails key={item.id} item={item} view={view} />
          ) : (
            <Page title="Case not found">
              <Empty icon={<SearchX />} title="There is no such case">
                Check the address.
              </Empty>
            </Page>
          )
        }
      </QueryState>
    </Stack>
  );
}

function CaseDetails({ item, view }: { item: Case; view: QueueView }) {
  const { link, file, closedAt, decidedBy, note, claimedBy, claimedByMe } = item;
  return (
    <Page
      title={caseTitle(item)}
      description={
        <>
          Opened <Time value={item.openedAt} />
          {claimedByMe && !closedAt && " · Claimed by you"}
        </>
      }
      actions={
        <>
          {link && <LinkStatus {...link} />}
          <CaseStatus {...item} />
        </>
      }
    >
      {closedAt && (
        <Notice tone="plain">
          Closed <Time value={closedAt} />
          {decidedBy && ` by ${decidedBy}`}. {note}
        </Notice>
      )}
      {!closedAt && claimedBy && !claimedByMe && <Notice tone="warn">{claimedBy} has claimed this case.</Notice>}
      {!closedAt && item.heldEntry && (
        <Notice tone="warn">
          This entry matches many trusted tenants’ links. It blocks none until you confirm it.
        </Notice>
      )}
      <CaseActions item={item} view={view} />
      <Findings findings={file.findings} />
      {file.destinations.length > 0 && <Destinations destinations={file.destinations} />}
      {file.content && <Content content={file.content} />}
      {link && <Trend item={item} />}
      {file.edits.length > 0 && <Edits edits={file.edits} />}
      {file.tenant && <TenantRecord item={item} tenant={file.tenant} />}
      {(link || item.heldEntry) && <Related item={item} />}
    </Page>
  );
}
