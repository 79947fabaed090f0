import { Button, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { CopyIconButton } from "@/components/Copy";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import classes from "./domains.module.css";
import type { Domain } from "./operations";

const DomainVerify = graphql(
  `mutation DomainVerify($id: ID!) { domainVerify(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

function nextStep({ verified, pointsHere }: Domain) {
  if (!verified) return "Set these at your DNS host. We keep checking, so you need not wait here.";
  if (!pointsHere) return "The domain is proven, so you can make links on it. Visitors reach them once it points here.";
  return "Keep these in place. They are checked every day.";
}

export function Dns({ domain }: { domain: Domain }) {
  const { id, dnsRecords, certificateRecord, dnsAnswers, findings, checkedAt, pointsHere } = domain;
  const send = useSend();
  const check = useAction(async () => (await send(DomainVerify, { id })).domainVerify, "DNS checked");
  const button = (
    <Button variant="default" leftSection={<RefreshCw />} loading={check.isPending} onClick={() => check.mutate()}>
      Check now
    </Button>
  );
  const lastCheck = checkedAt ? (
    <>
      Checked <Time value={checkedAt} />.{dnsAnswers.length === 0 && " No records were found."}
    </>
  ) : (
    "Not checked yet."
  );
  return (
    <Section title="DNS records" description={nextStep(domain)} actions={button}>
      {findings.length > 0 && (
        <Notice tone="warn">
          <ul className={classes.findings} aria-label="What is wrong">
            {findings.map(({ message }) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
        </Notice>
      )}
      <Records label="Records to set" records={dnsRecords} copyable />
      {certificateRecord && !pointsHere && (
        <Part
          title="Moving from another shortener?"
          description="Set the TXT record and this optional one first. Once the certificate is valid and your links are in, point the name here, with no downtime."
        >
          <Records label="Optional record" records={[certificateRecord]} copyable />
        </Part>
      )}
      <Part title="What DNS answers" description={lastCheck}>
        {dnsAnswers.length > 0 && <Records label="What DNS answers" records={dnsAnswers} />}
      </Part>
    </Section>
  );
}

function Part({ title, description, children }: { title: string; description: ReactNode; children: ReactNode }) {
  return (
    <Stack gap="xs">
      <div>
        <Title order={3} fz="sm">
          {title}
        </Title>
        <Text c="dimmed">{description}</Text>
      </div>
      {children}
    </Stack>
  );
}

export function Records({
  label,
  records,
  copyable,
}: {
  label: string;
  records: Domain["dnsRecords"];
  copyable?: boolean;
}) {
  return (
    <Paper withBorder radius="md" bg="var(--canvas)">
      <ul className={classes.records} aria-label={label}>
        {records.map(({ type, name, value }) => (
          <li key={`${type} ${name} ${value}`}>
            <dl>
              <Cell label="Type" text={type} />
              <Cell label="Name" text={name} copyLabel={copyable && `Copy the ${type} record’s name`} />
              <Cell label="Value" text={value} copyLabel={copyable && `Copy the ${type} record’s value`} />
            </dl>
          </li>
        ))}
      </ul>
    </Paper>
  );
}

function Cell({ label, text, copyLabel }: { label: string; text: string; copyLabel?: string | false }) {
  return (
    <div>
      <dt>{label}</dt>
      <Group component="dd" gap={4} wrap="nowrap" align="flex-start">
        <code>{text}</code>
        {copyLabel && <CopyIconButton value={text} label={copyLabel} />}
      </Group>
    </div>
  );
}
