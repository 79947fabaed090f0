import { Group, Kbd, NativeSelect, Stack, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import { useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count, optionsOf } from "@/components/text";
import { BlockLink, ReinstateLink } from "./LinkModeration";
import { caseSources, parseQueueView, type QueueView } from "./labels";
import { type CaseSummary, Cases } from "./operations";
import { CaseStatus, caseTitle, clickRate, Defanged } from "./parts";
import classes from "./review.module.css";

// The focus is the selection, so it stays on its case when the queue is reordered, and Enter opens it.
function moveFocus(step: number) {
  if (document.querySelector("[role=dialog]")) return;
  const links = [...document.querySelectorAll<HTMLElement>(`.${classes.caseLink}`)];
  const current = links.indexOf(document.activeElement as HTMLElement);
  links[current < 0 ? 0 : current + step]?.focus();
}

export default function QueuePage() {
  const view = useSearch({ from: "/signedIn/review/cases" });
  const navigate = useNavigate({ from: "/review/cases" });
  const change = (patch: Record<string, unknown>) =>
    navigate({ search: parseQueueView({ ...view, ...patch }), replace: true });
  const query = useGraphQuery(Cases, view, { refetchInterval: 5000 });
  useHotkeys([
    ["j", () => moveFocus(1)],
    ["k", () => moveFocus(-1)],
  ]);

  return (
    <Page
      title="Queue"
      description={view.closed ? "Closed cases, latest first." : "Open cases, busiest and gravest first."}
      actions={
        query.data && (
          <>
            <BlockLink />
            <ReinstateLink />
          </>
        )
      }
    >
      <Stack gap="sm">
        <Group gap="xs">
          <NativeSelect
            aria-label="State"
            data={["Open", "Closed"]}
            value={view.closed ? "Closed" : "Open"}
            onChange={({ target }) => change({ closed: target.value === "Closed" })}
          />
          <NativeSelect
            aria-label="Source"
            data={[{ value: "", label: "All sources" }, ...optionsOf(caseSources)]}
            value={view.source ?? ""}
            onChange={({ target }) => change({ source: target.value })}
          />
          <Text c="dimmed" fz={13} ml="auto" visibleFrom="sm" className={classes.keys}>
            <Kbd>J</Kbd> down · <Kbd>K</Kbd> up · <Kbd>Enter</Kbd> open
          </Text>
        </Group>
        <QueryState query={query}>
          {({ cases: { nodes, totalCount } }) =>
            nodes.length === 0 ? (
              <Empty icon={<Inbox />} title={view.closed ? "No closed cases" : "Nothing to review"}>
                Cases come from feeds, signals, reports, appeals and requests for trust.
              </Empty>
            ) : (
              <>
                <Rows label="Cases">
                  {nodes.map((item) => (
                    <CaseRow key={item.id} item={item} view={view} />
                  ))}
                </Rows>
                <Text c="dimmed" fz={13}>
                  {nodes.length < totalCount && `The first ${nodes.length} of `}
                  {count(totalCount, "case")}
                </Text>
              </>
            )
          }
        </QueryState>
      </Stack>
    </Page>
  );
}

function CaseRow({ item, view }: { item: CaseSummary; view: QueueView }) {
  const { id, link, sources, reports, openedAt, closedAt, claimedBy, claimedByMe } = item;
  const facts = [
    ...sources.map((source) => (source === "REPORT" ? count(reports, "report") : caseSources[source].label)),
    link?.tenantName,
    item.heldEntry && "Held list entry",
    link?.blockReason && "Link is blocked",
  ];
  return (
    <Row
      title={
        <TextLink
          to="/review/cases/$caseId"
          params={{ caseId: id }}
          search={view}
          c="inherit"
          fw={550}
          className={classes.caseLink}
        >
          {caseTitle(item)}
        </TextLink>
      }
      detail={
        <>
          {link && (
            <Text component="div" inherit lineClamp={1}>
              <Defanged>{link.url}</Defanged>
            </Text>
          )}
          {facts.filter(Boolean).join(" · ")} · {closedAt ? "Closed" : "Opened"} <Time value={closedAt ?? openedAt} />
          {item.decidedBy && ` by ${item.decidedBy}`}
        </>
      }
    >
      {!closedAt && claimedBy && <Status tone="plain">Claimed by {claimedByMe ? "you" : claimedBy}</Status>}
      {!closedAt && link && <Text fz={13}>{clickRate(item)} visits/min</Text>}
      <CaseStatus {...item} />
    </Row>
  );
}
