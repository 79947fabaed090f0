import { Box, Button, Group, Stack, Textarea } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { CopyButton } from "@/components/Copy";
import { DialogButton } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { readable, shortName } from "@/components/shortUrls";
import { count, withoutScheme } from "@/components/text";
import { refuse } from "@/components/useAction";
import { DomainChooser, useDomainChoice } from "../DomainChooser";
import { LinkPrice } from "../operations";
import { BulkReport, type Report } from "./BulkReport";
import { LinksCreate } from "./operations";

const maxLines = 100;

export function BulkCreate() {
  return (
    <DialogButton label="Add many" title="Add many links" size="lg">
      {(close) => <PasteForm close={close} />}
    </DialogButton>
  );
}

function linesOf(text: string) {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** A URL may hold a comma, so only a comma and a space part the columns, or the tab of a spreadsheet. */
function parseLine(line: string) {
  const separator = line.includes("\t") ? "\t" : ", ";
  const [url = "", alias, ...title] = line.split(separator);
  return { url: url.trim(), alias: alias?.trim() || null, title: title.join(separator).trim() || null };
}

/** A line keeps its key until its link is made, so that sending it again after a lost reply charges once. */
function useLineKeys() {
  const [keys] = useState(() => new Map<string, string>());
  return (lines: string[], domain?: string) =>
    lines.map((line, place) => {
      const repeat = lines.slice(0, place).filter((other) => other === line).length;
      const name = JSON.stringify([domain, line, repeat]);
      if (!keys.has(name)) keys.set(name, randomId(`web-${Date.now()}-`));
      return { line, key: keys.get(name), forget: () => keys.delete(name) };
    });
}

function PasteForm({ close }: { close: () => void }) {
  const send = useSend();
  const choice = useDomainChoice();
  const withKeys = useLineKeys();
  const pricing = useGraphQuery(LinkPrice, {});
  const price = pricing.data?.tenant.wallet?.pricePerLink;
  const [report, setReport] = useState<Report>();
  const form = useActionForm({
    initialValues: { inputs: "" },
    submit: async (values) => {
      const domain = choice.hostname;
      const items = withKeys(linesOf(values.inputs), domain);
      if (items.length === 0) return refuse("inputs", "Paste at least one URL.");
      if (items.length > maxLines) return refuse("inputs", `That is ${items.length} lines; the most is ${maxLines}.`);
      const inputs = items.map(({ line, key }) => ({ ...parseLine(line), domain, idempotencyKey: key }));
      const maxCost = price && price.amount * inputs.length;
      const { results, charged, userErrors } = (await send(LinksCreate, { inputs, maxCost })).linksCreate;
      if (userErrors.length > 0) {
        await pricing.refetch();
        return { userErrors };
      }
      const names = inputs.map(({ url }, place) => {
        const made = results[place]?.link;
        return made ? `${shortName(made.shortUrl)} → ${withoutScheme(url)}` : url;
      });
      setReport({ verb: "Created", names, results, charged });
      const failed = items.filter((_, place) => results[place]?.code);
      for (const item of items) if (!failed.includes(item)) item.forget();
      keepLines(failed.map(({ line }) => line));
      return { userErrors };
    },
  });
  const keepLines = (lines: string[]): void => form.fields.setValues({ inputs: lines.join("\n") });
  const left = linesOf(form.fields.values.inputs).length;
  const made = report?.results.flatMap(({ link }) => link?.shortUrl ?? []) ?? [];
  const cost =
    price && left * price.amount > 0 ? ` for ${formatAmount({ ...price, amount: left * price.amount })}` : "";
  const finished = report && form.fields.values.inputs === "";

  return (
    <Stack>
      {report && <BulkReport {...report} />}
      <Form form={form}>
        {!finished && (
          <Textarea
            label={report ? "Lines that failed" : "One URL a line"}
            description={`Up to ${maxLines}. To add an alias or a title, put a comma and a space before each, or paste three columns from a spreadsheet.`}
            placeholder={"example.com/a\nexample.com/b, my-alias, A title\nexample.com/c, , Only a title"}
            rows={report ? 3 : 8}
            wrap="off"
            autoCapitalize="none"
            spellCheck={false}
            data-autofocus
            {...form.field("inputs")}
          />
        )}
        {!finished && <DomainChooser {...choice} labelled onChange={form.fields.clearErrors} />}
        <Group justify="flex-end" gap="xs">
          {made.length > 0 && (
            <Box mr="auto">
              <CopyButton value={made.map(readable).join("\n")} label={`Copy ${count(made.length, "short link")}`} />
            </Box>
          )}
          <Button variant="default" onClick={close}>
            {report ? "Done" : "Cancel"}
          </Button>
          {!finished && (
            <Submit form={form} disabled={pricing.isPending}>
              Create {left > 0 ? count(left, "link") : "links"}
              {cost}
            </Submit>
          )}
        </Group>
      </Form>
    </Stack>
  );
}
