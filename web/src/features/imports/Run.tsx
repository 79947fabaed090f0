import { Progress, Stack, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { formatAmount } from "@/components/amounts";
import { Figure } from "@/components/Figure";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { ButtonLink } from "@/components/RouterLinks";
import { count } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";
import classes from "./imports.module.css";
import { rowsDone } from "./labels";
import { type Import, type ImportPreview, ImportStart } from "./operations";
import { useCanImport } from "./useImport";
import { Cost, DailyAllowance } from "./Warnings";

/** What a run has done: so far, or in the end. */
export function Run({ job }: { job: Import }) {
  const tenantId = useWorkspace().id;
  const { state, progress, rows } = job;
  const ended = state !== "RUNNING" && state !== "PAUSED";
  const done = rowsDone(progress);
  const figures = [
    ["Made", progress.created],
    ["Updated", progress.updated],
    ["Unchanged", progress.unchanged],
    ["Failed", progress.failed],
  ] as const;
  const links = (
    <ButtonLink to="/w/$tenantId/links" params={{ tenantId }}>
      See your links
    </ButtonLink>
  );
  return (
    <Section
      title={ended ? "Result" : "Progress"}
      description={state === "RUNNING" && "It goes on if you leave this page."}
      actions={ended && links}
    >
      {state !== "DONE" && (
        <Stack gap={6}>
          <Progress aria-label="Rows done" value={rows && Math.floor((100 * done) / rows)} />
          <Text c="dimmed">
            {done.toLocaleString()} of {count(rows, "row")}
          </Text>
        </Stack>
      )}
      <div className={classes.figures}>
        {figures.map(([name, figure]) => (
          <Figure key={name} label={name}>
            {figure.toLocaleString()}
          </Figure>
        ))}
        {job.charged && job.charged.amount > 0 && <Figure label="Charged">{formatAmount(job.charged)}</Figure>}
      </div>
      {state === "PAUSED" && <Pause job={job} />}
    </Section>
  );
}

/** The part of a preview that is still to be made. */
function remainderOf(preview: ImportPreview, { progress, charged }: Import): ImportPreview {
  return {
    ...preview,
    new: Math.max(0, preview.new - progress.created),
    cost: { ...preview.cost, amount: preview.cost.amount - (charged?.amount ?? 0) },
  };
}

function Pause({ job }: { job: Import }) {
  const { id, message, preview } = job;
  const remainder = preview && remainderOf(preview, job);
  const send = useSend();
  const canImport = useCanImport();
  const form = useActionForm({
    initialValues: {},
    submit: async () => (await send(ImportStart, { id, maxCost: remainder?.cost.amount ?? 0 })).importStart,
  });
  return (
    <>
      <Notice tone="warn">
        <b>Paused.</b> {message}
      </Notice>
      {remainder && <DailyAllowance preview={remainder} />}
      {remainder && <Cost label="The remaining links cost" cost={remainder.cost} />}
      {canImport && (
        <Form form={form}>
          <Submit form={form} mr="auto">
            Resume
          </Submit>
        </Form>
      )}
    </>
  );
}
