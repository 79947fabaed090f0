import { Group, Loader, Stack, Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { ArrowLeft, FileQuestion } from "lucide-react";
import { useSend } from "@/api/client";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";
import { Failures } from "./Failures";
import { importStates, rowsDone } from "./labels";
import { OptionsForm } from "./OptionsForm";
import { type Import, ImportCancel } from "./operations";
import { Preview } from "./Preview";
import { Run } from "./Run";
import { useCanImport, useImport } from "./useImport";

export default function ImportPage() {
  const { tenantId, importId } = useParams({ from: "/signedIn/w/$tenantId/links/imports/$importId" });
  return (
    <Stack gap="sm">
      <TextLink
        to="/w/$tenantId/links/imports"
        params={{ tenantId }}
        activeOptions={{ exact: true }}
        c="dimmed"
        mr="auto"
      >
        <Group component="span" gap={6}>
          <ArrowLeft /> Import and export
        </Group>
      </TextLink>
      <QueryState query={useImport(importId)}>
        {({ import: job }) =>
          job ? (
            <ImportDetails key={job.id} job={job} />
          ) : (
            <Page title="Import not found">
              <Empty icon={<FileQuestion />} title="There is no such import here">
                An import is kept for 30 days. The links that it made stay.
              </Empty>
            </Page>
          )
        }
      </QueryState>
    </Stack>
  );
}

function ImportDetails({ job }: { job: Import }) {
  const { can } = useWorkspace();
  const { label, tone } = importStates[job.state];
  const ended = ["DONE", "CANCELLED", "FAILED"].includes(job.state);
  return (
    <Page
      title={job.name}
      description={
        <>
          Added <Time value={job.createdAt} />
          {job.source && ` · Recognised as ${job.source === "Waypost" ? "one of our own exports" : job.source}`}
        </>
      }
      actions={
        <>
          <span role="status">
            <Status tone={tone}>{label}</Status>
          </span>
          {can("LINKS_WRITE") && !ended && <Cancel job={job} />}
        </>
      }
    >
      <Stage job={job} />
    </Page>
  );
}

function Stage({ job }: { job: Import }) {
  const tenantId = useWorkspace().id;
  const canImport = useCanImport();
  if (job.state === "READING") {
    return (
      <Section title="Reading the rows" description="Nothing is made or charged yet. You can leave, and come back.">
        <Group gap="sm">
          <Loader size="xs" aria-hidden />
          <Text>{count(job.rows, "row")} so far</Text>
        </Group>
      </Section>
    );
  }
  if (job.state === "NEEDS_INPUT") {
    return (
      <Section title="Before the preview">
        <Notice tone="warn">{job.message}</Notice>
        {canImport && <OptionsForm job={job} />}
      </Section>
    );
  }
  if (job.state === "READY") return job.preview && <Preview job={job} preview={job.preview} />;

  const ran = rowsDone(job.progress) > 0 || !["FAILED", "CANCELLED"].includes(job.state);
  const again = canImport && (
    <ButtonLink to="/w/$tenantId/links/imports" params={{ tenantId }} activeOptions={{ exact: true }} variant="default">
      Start again
    </ButtonLink>
  );
  return (
    <>
      {job.state === "FAILED" && (
        <Notice tone="bad" action={again}>
          {job.message}
        </Notice>
      )}
      {job.state === "CANCELLED" && (
        <Notice tone="plain" action={again}>
          This import was cancelled. {ran ? "The links that it had made stay." : "Nothing was made or charged."}
        </Notice>
      )}
      {ran && <Run job={job} />}
      {ran && job.state !== "RUNNING" && <Failures job={job} title="Rows that failed" />}
    </>
  );
}

function Cancel({ job: { id, state } }: { job: Import }) {
  const send = useSend();
  const started = state === "RUNNING" || state === "PAUSED";
  return (
    <DialogButton label="Cancel import" title="End this import?">
      {(close) => (
        <DialogForm
          initialValues={{}}
          submit={async () => (await send(ImportCancel, { id })).importCancel}
          action="End import"
          danger
          close={close}
        >
          {() => (
            <Text>
              {started
                ? "The links that it has made stay. If you import the same rows later, those are not made or charged again."
                : "Nothing has been made or charged."}
            </Text>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
