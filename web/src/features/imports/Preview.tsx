import { Checkbox, Stack, Text, Title } from "@mantine/core";
import { useSend } from "@/api/client";
import { formatAmount } from "@/components/amounts";
import { DialogButton } from "@/components/Dialog";
import { Figure } from "@/components/Figure";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Section } from "@/components/Page";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { Failures } from "./Failures";
import classes from "./imports.module.css";
import { OptionsForm } from "./OptionsForm";
import { type Import, type ImportPreview, ImportStart } from "./operations";
import { useCanImport } from "./useImport";
import { Cost, DailyAllowance, Losses, MovedDomains, Remarks } from "./Warnings";

type Props = { job: Import; preview: ImportPreview };

export function Preview({ job, preview }: Props) {
  const canImport = useCanImport();
  const label = job.columns.length > 0 ? "Columns and options" : "Options";
  const options = (
    <DialogButton label={label} title={label} size="xl">
      {(close) => <OptionsForm job={job} onSaved={close} />}
    </DialogButton>
  );
  const figures = [
    ["New", preview.new, "Will be made"],
    ["Here already", preview.present, "Left as they are"],
    ["Changed", preview.changed, "Here, but lead elsewhere"],
    ["Conflicts", preview.conflicts, "Their code is taken"],
    ["Invalid", preview.invalid, "Unreadable or refused"],
  ] as const;
  return (
    <>
      <Section
        title="Preview"
        description={`${count(job.rows, "row")} read. Nothing has been made or charged yet.`}
        actions={canImport && options}
      >
        <div className={classes.figures}>
          {figures.map(([name, rows, detail]) => (
            <Figure key={name} label={name} detail={detail}>
              {rows.toLocaleString()}
            </Figure>
          ))}
        </div>
        <Sheets preview={preview} />
        <Losses job={job} preview={preview} />
        <MovedDomains job={job} preview={preview} />
        <Remarks preview={preview} />
        <DailyAllowance preview={preview} />
        <Cost cost={preview.cost} />
        {canImport && <Start job={job} preview={preview} />}
      </Section>
      <Samples preview={preview} />
      <Failures job={job} title="Rows that will be left out" />
    </>
  );
}

function Sheets({ preview: { sheets } }: { preview: ImportPreview }) {
  if (sheets.length === 0) return null;
  const each = sheets.map(({ name, rows }) => `“${name}” (${count(rows, "row")})`);
  return (
    <Text>
      Read from {sheets.length > 1 ? "the sheets" : "the sheet"} {new Intl.ListFormat("en").format(each)}.
    </Text>
  );
}

function Start({ job, preview }: Props) {
  const send = useSend();
  const form = useActionForm({
    initialValues: { updateChanged: job.options.updateChanged },
    submit: async (values) =>
      (await send(ImportStart, { id: job.id, maxCost: preview.cost.amount, ...values })).importStart,
  });
  const here = preview.present + preview.changed;
  const price = preview.cost.amount > 0 ? ` for ${formatAmount(preview.cost)}` : "";
  if (preview.new + here === 0) return <Text c="dimmed">None of these rows can be imported.</Text>;
  return (
    <Form form={form}>
      {here > 0 && (
        <Checkbox
          label="Update changed links, free"
          description="Links that are here already take their destination, routing, dates and click total from this import, and stop if it says so."
          {...form.field("updateChanged", { type: "checkbox" })}
        />
      )}
      <Submit form={form} mr="auto" disabled={preview.new === 0 && !form.fields.values.updateChanged}>
        {preview.new > 0 ? `Import ${count(preview.new, "link")}${price}` : "Update links"}
      </Submit>
    </Form>
  );
}

function Samples({ preview: { samples, new: total } }: { preview: ImportPreview }) {
  if (samples.length === 0) return null;
  return (
    <Stack gap="xs">
      <Title order={2}>{samples.length < total ? "The first links to be made" : "The links to be made"}</Title>
      <Rows label="Links to be made">
        {samples.map(({ hostname, code, url, title, createdAt, clicks }, place) => (
          <Row
            // biome-ignore lint/suspicious/noArrayIndexKey: Rows without a code can be alike.
            key={place}
            title={
              <>
                {hostname}/{code}
                <Text span c="dimmed" fw={400}>
                  {!code && "(a new code)"}
                  {title && ` · ${title}`}
                </Text>
              </>
            }
            detail={<span className={classes.clamped}>{url}</span>}
          >
            {createdAt && (
              <Text c="dimmed" fz={13}>
                <Time value={createdAt} precise />
              </Text>
            )}
            {clicks !== null && <Text fz={13}>{count(clicks, "click")}</Text>}
          </Row>
        ))}
      </Rows>
    </Stack>
  );
}
