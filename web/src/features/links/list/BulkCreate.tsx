import { Box, Button, Group, Radio, Stack, Text, Textarea } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { useState } from "react";
import { useSend } from "@/api/client";
import { type Amount, formatAmount } from "@/components/amounts";
import { CopyButton } from "@/components/Copy";
import { DialogButton } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { readable, shortName } from "@/components/shortUrls";
import { count, withoutScheme } from "@/components/text";
import { type Payload, refuse } from "@/components/useAction";
import { useLinkCost } from "@/features/billing/useLinkCost";
import { DomainChooser, useDomainChoice } from "../DomainChooser";
import { UtmFields } from "../editor/UtmFields";
import { noUtm, utmInput } from "../editor/utm";
import { TagsField } from "../TagsField";
import { type Outcome, Outcomes } from "./Outcomes";
import { LinksCreate } from "./operations";
import { type Commas, hasBareComma, linesOf, parseLine } from "./pastedLines";

const maxLines = 100;

export function BulkCreate() {
  return (
    <DialogButton label="Add many" title="Add many links" size="lg" button={{ px: "sm" }}>
      {(close) => <PasteForm close={close} />}
    </DialogButton>
  );
}

/** An input keeps its key until its link is made, so that sending it again after a lost reply charges once. */
function useInputKeys() {
  const [keys] = useState(() => new Map<string, string>());
  return (inputs: object[]) => {
    const texts = inputs.map((input) => JSON.stringify(input));
    return texts.map((text, place) => {
      const name = `${texts.slice(0, place).filter((other) => other === text).length} ${text}`;
      if (!keys.has(name)) keys.set(name, randomId(`web-${Date.now()}-`));
      return { key: keys.get(name), forget: () => keys.delete(name) };
    });
  };
}

function refuseLines(lines: string[], commas?: Commas) {
  if (lines.length === 0) return refuse("inputs", "Paste at least one URL.");
  if (lines.length > maxLines) return refuse("inputs", `That is ${lines.length} lines; the most is ${maxLines}.`);
  if (!commas && lines.some((line) => hasBareComma(line) && !line.startsWith('"')))
    return refuse("commas", "Choose one.");
  for (const line of lines) {
    const { problem } = parseLine(line, commas);
    if (problem) return refuse("inputs", `“${line.slice(0, 120)}” ${problem}`);
  }
  return undefined;
}

type Report = { outcomes: Outcome[]; made: string[]; charged: Amount | null };

function PasteForm({ close }: { close: () => void }) {
  const send = useSend();
  const keysOf = useInputKeys();
  const [report, setReport] = useState<Report>();
  const [withUtm, setWithUtm] = useState(false);
  const form = useActionForm({
    initialValues: {
      inputs: "",
      commas: undefined as Commas | undefined,
      domain: "",
      tags: [] as string[],
      utm: noUtm,
    },
    submit: async ({ inputs: pasted, commas, tags, utm }): Promise<Payload> => {
      const lines = linesOf(pasted);
      const refusal = refuseLines(lines, commas);
      if (refusal) return refusal;
      const shared = { domain: choice.hostname, tags, utm: utmInput(utm) };
      const wanted = lines.map((line) => ({ url: line, ...parseLine(line, commas).link, ...shared }));
      const keys = keysOf(wanted);
      const inputs = wanted.map((input, place) => ({ ...input, idempotencyKey: keys[place]?.key }));
      const { results, charged, userErrors } = (await send(LinksCreate, { inputs, maxCost: cost?.amount })).linksCreate;
      if (userErrors.length > 0) return { userErrors };
      const outcomes = results.map(({ link, message }, place) => {
        const url = inputs[place]?.url ?? "";
        if (link) keys[place]?.forget();
        return { name: link ? `${shortName(link.shortUrl)} → ${withoutScheme(url)}` : url, problem: message };
      });
      setReport({ outcomes, made: results.flatMap(({ link }) => link?.shortUrl ?? []), charged });
      form.fields.setValues({ inputs: lines.filter((_, place) => !results[place]?.link).join("\n") });
      return { userErrors };
    },
  });
  const choice = useDomainChoice(form.fields.values.domain);
  const lines = linesOf(form.fields.values.inputs);
  const inDoubt = lines.find(hasBareComma);
  const cost = useLinkCost(lines.length);
  const finished = report && form.fields.values.inputs === "";

  return (
    <Stack>
      {report && <Results {...report} />}
      <Form form={form}>
        {!finished && (
          <>
            <Textarea
              label={report ? "Lines that failed" : "One URL a line"}
              description={`Up to ${maxLines}. Each can go on with an alias and a title, after commas or as columns from a spreadsheet.`}
              placeholder={"example.com/a\nexample.com/b, my-alias, A title\nexample.com/c, , Only a title"}
              rows={report ? 3 : 6}
              wrap="off"
              autoCapitalize="none"
              spellCheck={false}
              data-autofocus
              {...form.field("inputs")}
            />
            {inDoubt && (
              <Radio.Group
                label={`What are the ${inDoubt.includes(",") ? "commas" : "semicolons"} in “${inDoubt.slice(0, 80)}”?`}
                style={{ overflowWrap: "anywhere" }}
                {...form.field("commas")}
              >
                <Stack gap={6} my={4}>
                  <Radio value="columns" label="They part the URL, the alias and the title" />
                  <Radio value="url" label="They belong to the URL" />
                </Stack>
              </Radio.Group>
            )}
            <DomainChooser choice={choice} label="Domain" {...form.field("domain")} />
            <TagsField label="Tags" {...form.field("tags")} />
            {withUtm ? (
              <UtmFields form={form} />
            ) : (
              <Button variant="default" size="xs" mr="auto" onClick={() => setWithUtm(true)}>
                Add UTM parameters
              </Button>
            )}
          </>
        )}
        <Group justify="flex-end" gap="xs">
          {report && report.made.length > 0 && (
            <Box mr="auto">
              <CopyButton
                value={report.made.map(readable).join("\n")}
                label={`Copy ${count(report.made.length, "short link")}`}
              />
            </Box>
          )}
          <Button variant="default" disabled={form.pending} onClick={close}>
            {report ? "Done" : "Cancel"}
          </Button>
          {!finished && (
            <Submit form={form} disabled={!cost}>
              Create {lines.length > 0 ? count(lines.length, "link") : "links"}
              {cost && cost.amount > 0 && ` for ${formatAmount(cost)}`}
            </Submit>
          )}
        </Group>
      </Form>
    </Stack>
  );
}

function Results({ outcomes, made, charged }: Report) {
  const allMade = made.length === outcomes.length;
  return (
    <Notice tone={allMade ? "good" : "warn"}>
      <Text fw={550} role="status">
        Created {!allMade && `${made.length} of `}
        {count(outcomes.length, "link")}
        {charged && charged.amount > 0 && ` for ${formatAmount(charged)}`}
      </Text>
      <Outcomes items={outcomes} />
    </Notice>
  );
}
