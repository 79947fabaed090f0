import { useNavigate, useParams } from "@tanstack/react-router";
import { Megaphone } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { CopyIconButton } from "@/components/Copy";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { readable, shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { withoutScheme } from "@/components/text";
import { FigureTable } from "@/features/analytics/FigureTable";
import { Line } from "@/features/analytics/operations";
import { useSource } from "@/features/analytics/source";
import { WorkspaceDashboard } from "@/features/analytics/WorkspaceDashboard";
import { PrintButton } from "@/features/print/PrintForm";
import { useWorkspace } from "@/features/workspace/current";
import { ScheduleFields } from "./ScheduleFields";
import { inputOf, refuseUnfinished, stateOf, valuesOf } from "./schedule";

const OneCampaign = graphql(`
  query OneCampaign($id: ID!) {
    campaign(id: $id) {
      id name destinations
      schedule { startsAt switchesAt laterUrls endsAt endedUrl }
      links { channel onSchedule link { id shortUrl url state } }
    }
  }
`);

type Campaign = NonNullable<ResultOf<typeof OneCampaign>["campaign"]>;

const Comparison = graphql(
  `
  query Comparison($id: ID!, $days: DayRange, $filter: [ClickCondition!], $converting: Boolean! = true) {
    campaign(id: $id) { comparison(days: $days, filter: $filter) { ...Line } }
  }
`,
  [Line],
);

const CampaignSchedule = graphql(
  `
  mutation CampaignSchedule($id: ID!, $schedule: ScheduleInput!) {
    campaignSchedule(id: $id, schedule: $schedule) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const CampaignDelete = graphql(
  `mutation CampaignDelete($id: ID!) { campaignDelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function CampaignPage() {
  const { campaignId } = useParams({ from: "/signedIn/w/$tenantId/campaigns/$campaignId" });
  return (
    <QueryState query={useGraphQuery(OneCampaign, { id: campaignId })}>
      {({ campaign }) =>
        campaign ? (
          <Details campaign={campaign} />
        ) : (
          <Page title="Campaign not found">
            <Empty icon={<Megaphone />} title="There is no such campaign here">
              It may have been deleted. Its links are still in the list of links.
            </Empty>
          </Page>
        )
      }
    </QueryState>
  );
}

const moments = [
  ["startsAt", "Start"],
  ["switchesAt", "Switch"],
  ["endsAt", "End"],
] as const;

function Details({ campaign }: { campaign: Campaign }) {
  const { can, suspended } = useWorkspace();
  const canChange = can("LINKS_WRITE") && !suspended;
  const { id, name, schedule } = campaign;
  const { tone, label } = stateOf(schedule);
  const times = moments.flatMap(([field, name]) => (schedule[field] ? [{ name, at: schedule[field] }] : []));
  return (
    <Page
      title={name}
      description={
        times.length === 0
          ? "It has no schedule."
          : times.map(({ name, at }, place) => (
              <span key={name}>
                {place > 0 && " · "}
                {name}: <Time value={at} precise />
              </span>
            ))
      }
      actions={
        <>
          <Status tone={tone}>{label}</Status>
          <PrintButton links={{ campaignId: campaign.id }} />
          {canChange && <Reschedule campaign={campaign} />}
        </>
      }
    >
      <Links campaign={campaign} />
      {can("ANALYTICS_READ") && (
        <WorkspaceDashboard of={{ campaignId: id }} name="campaign" comparison={<Channels id={id} />} />
      )}
      {canChange && <Deletion campaign={campaign} />}
    </Page>
  );
}

function Channels({ id }: { id: string }) {
  const { days, filter } = useSource() ?? {};
  return (
    <Section title="Channels">
      <QueryState query={useGraphQuery(Comparison, { id, days, filter }, { refetchInterval: 5000 })}>
        {({ campaign }) => (
          <FigureTable
            label="Channels"
            of="Channel"
            withResults
            rows={(campaign?.comparison ?? []).map(({ value, ...figures }, place) => ({
              ...figures,
              key: String(place),
              name: value,
            }))}
          />
        )}
      </QueryState>
    </Section>
  );
}

function Links({ campaign: { links } }: { campaign: Campaign }) {
  const tenantId = useWorkspace().id;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <div style={{ maxHeight: "22rem", overflowY: "auto" }} tabIndex={0}>
      <Rows label="Links">
        {links.map(({ channel, onSchedule, link: { id, shortUrl, url, state } }) => (
          <Row
            key={id}
            title={
              <TextLink to="/w/$tenantId/links/$linkId" params={{ tenantId, linkId: id }} inherit>
                {shortName(shortUrl)}
              </TextLink>
            }
            detail={`${channel} · ${withoutScheme(url)}`}
          >
            {state === "BLOCKED" && <Status tone="bad">Blocked</Status>}
            {state === "DEACTIVATED" && <Status tone="plain">Deactivated</Status>}
            {!onSchedule && <Status tone="warn">Has its own schedule</Status>}
            <CopyIconButton value={readable(shortUrl)} label={`Copy the link for ${channel}`} />
          </Row>
        ))}
      </Rows>
    </div>
  );
}

function Reschedule({ campaign: { id, schedule, destinations } }: { campaign: Campaign }) {
  const send = useSend();
  return (
    <DialogButton label="Schedule" title="Schedule of all its links" size="44rem">
      {(close) => (
        <DialogForm
          action="Save schedule"
          close={close}
          initialValues={{ schedule: valuesOf(schedule) }}
          submit={async ({ schedule }) =>
            refuseUnfinished(schedule) ??
            (await send(CampaignSchedule, { id, schedule: inputOf(schedule) })).campaignSchedule
          }
          done="Schedule saved"
        >
          {(form) => (
            <ScheduleFields fields={form.fields} destinations={destinations.map((url) => ({ key: url, url }))} />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}

function Deletion({ campaign: { id, name } }: { campaign: Campaign }) {
  const send = useSend();
  const navigate = useNavigate();
  const tenantId = useWorkspace().id;
  const button = (
    <ConfirmButton
      label="Delete"
      title={`Delete ${name}?`}
      button={{ c: "var(--mantine-color-error)" }}
      submit={async () => (await send(CampaignDelete, { id })).campaignDelete}
      onSuccess={() => navigate({ to: "/w/$tenantId/campaigns", params: { tenantId }, replace: true })}
      done="Campaign deleted"
    >
      This page goes, with what was shared or mailed of it. The links keep working, with their schedule and their
      figures.
    </ConfirmButton>
  );
  return <Section title="Delete campaign" description="Its links keep working." actions={button} />;
}
