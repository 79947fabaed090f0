import { Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { useViewer } from "@/api/viewer";
import { Figure } from "@/components/Figure";
import { Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { trustBases } from "@/features/trust/standing";
import { EvidenceRows } from "./EvidenceRows";
import { caseSources } from "./labels";
import type { Case } from "./operations";
import { clickRate, Defanged, ReviewedLinks } from "./parts";
import classes from "./review.module.css";

type File = Case["file"];

export function Findings({ findings }: Pick<File, "findings">) {
  return (
    <Section title="Findings">
      <Rows label="Findings">
        {findings.map(({ source, at, title, detail, contact }) => (
          <Row
            key={`${at} ${title} ${detail}`}
            title={title}
            detail={
              <>
                <Text c="var(--mantine-color-text)" style={{ whiteSpace: "pre-wrap" }}>
                  {detail}
                </Text>
                {caseSources[source].label} · <Time value={at} />
                {contact && ` · ${contact}`}
              </>
            }
          />
        ))}
      </Rows>
    </Section>
  );
}

const verdicts = {
  CLEAN: { label: "clean", tone: "good" },
  LISTED: { label: "listed", tone: "bad" },
  UNKNOWN: { label: "no answer", tone: "warn" },
} as const;

export function Destinations({ destinations }: Pick<File, "destinations">) {
  return (
    <Section title="Destination" description="Each redirect, and what the feeds said of it.">
      {destinations.map(({ url, checkedAt, chain, problem }) => (
        <Stack key={url} gap={6}>
          <Rows label="Redirect chain">
            {chain.length === 0 && <Row icon="1" title={<Defanged>{url}</Defanged>} />}
            {chain.map((hop, step) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a chain can visit one URL twice.
              <Hop key={step} step={step + 1} hop={hop} />
            ))}
          </Rows>
          <Text c="dimmed" fz={13} style={{ overflowWrap: "anywhere" }}>
            {checkedAt ? (
              <>
                Checked <Time value={checkedAt} />.
              </>
            ) : (
              "Not yet re-screened."
            )}{" "}
            {problem}
          </Text>
        </Stack>
      ))}
    </Section>
  );
}

export function Content({ content }: Pick<File, "content">) {
  return (
    <Section title="Page and app links" description="What the link itself shows or opens.">
      <Text style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>{content}</Text>
    </Section>
  );
}

function Hop({ step, hop }: { step: number; hop: File["destinations"][number]["chain"][number] }) {
  const details = hop.verdicts.filter(({ detail }) => detail).map(({ feed, detail }) => `${feed}: ${detail}`);
  return (
    <Row
      icon={String(step)}
      title={<Defanged>{hop.url}</Defanged>}
      detail={[hop.status ? `HTTP ${hop.status}` : "Not fetched", ...details].join(" · ")}
    >
      {hop.verdicts.map(({ feed, result }) => (
        <Status key={feed} tone={verdicts[result].tone}>
          {feed}: {verdicts[result].label}
        </Status>
      ))}
    </Row>
  );
}

export function Trend({ item }: { item: Case }) {
  const hours = item.file.trend.map((visits, index, all) => ({ visits, ago: all.length - 1 - index }));
  const peak = Math.max(0, ...item.file.trend);
  const total = item.file.trend.reduce((sum, visits) => sum + visits, 0);
  if (hours.length === 0) {
    return (
      <Section title="Visits">
        <Text c="dimmed">Statistics are unavailable just now.</Text>
      </Section>
    );
  }
  return (
    <Section title="Visits" description={`${clickRate(item)} a minute now, and ${total.toLocaleString()} in 48 hours.`}>
      <Stack gap={4}>
        <div className={classes.trend} role="img" aria-label={`Visits by hour. The busiest had ${peak}.`}>
          {hours.map(({ visits, ago }) => (
            <div
              key={ago}
              data-empty={visits === 0}
              title={`${count(visits, "visit")}, ${ago === 0 ? "this hour" : `${count(ago, "hour")} ago`}`}
              style={{ height: `${(100 * visits) / Math.max(peak, 1)}%` }}
            />
          ))}
        </div>
        <Group justify="space-between" c="dimmed" fz={12}>
          <span>48 hours ago</span>
          <span>Peak {peak.toLocaleString()} an hour</span>
          <span>Now</span>
        </Group>
      </Stack>
    </Section>
  );
}

export function Edits({ edits }: Pick<File, "edits">) {
  return (
    <Section title="Edits" description="Changes of the destination, newest first.">
      <Rows label="Edits">
        {edits.map(({ at, from, to }) => (
          <Row key={`${at} ${to}`} title={<Defanged>{to}</Defanged>} detail={<Defanged>was {from}</Defanged>}>
            <Text c="dimmed" fz={13}>
              <Time value={at} />
            </Text>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

export function TenantRecord({ item, tenant }: { item: Case; tenant: NonNullable<File["tenant"]> }) {
  const isOperator = useViewer().platformRole === "OPERATOR";
  const { tenantId: accountId, tenantName } = item;
  const name =
    isOperator && accountId ? (
      <TextLink to="/operator/tenants/$accountId" params={{ accountId }} underline="always">
        {tenantName}
      </TextLink>
    ) : (
      tenantName
    );
  return (
    <Section
      title="Tenant"
      description={
        <span style={{ overflowWrap: "anywhere" }}>
          {name} · Created <Time value={tenant.createdAt} />
        </span>
      }
      actions={tenant.suspended && <Status tone="bad">Suspended</Status>}
    >
      <SimpleGrid cols={{ base: 2, sm: 3 }}>
        <Figure label="Links" detail={`${tenant.blockedLinks.toLocaleString()} blocked`}>
          {tenant.links.toLocaleString()}
        </Figure>
        <Figure label="Other cases">{tenant.otherCases.toLocaleString()}</Figure>
        <Figure label="Trusted" detail={trustBases[tenant.standing.basis]}>
          {tenant.standing.trusted ? "Yes" : "No"}
        </Figure>
      </SimpleGrid>
      {tenant.evidence.length > 0 && <EvidenceRows records={tenant.evidence} />}
    </Section>
  );
}

export function Related({ item: { heldEntry, file } }: { item: Case }) {
  const { related, relatedCount } = file;
  const title = heldEntry ? "Links that it matches" : "Other links to this host";
  const shown = related.length < relatedCount ? `${related.length} of ` : "";
  return (
    <Section
      title={title}
      description={relatedCount === 0 ? "None." : `${shown}${count(relatedCount, "link")}, of any tenant.`}
    >
      {related.length > 0 && <ReviewedLinks label={title} links={related} />}
    </Section>
  );
}
