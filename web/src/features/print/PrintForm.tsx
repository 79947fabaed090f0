import { Checkbox, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { DialogButton } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { count, optionsOf } from "@/components/text";
import { useLiveQuery } from "@/features/links/panels/useLiveQuery";
import { useWorkspace } from "@/features/workspace/current";
import { type PrintInput, PrintPreview, PrintStart, QrStyles, type SavedStyle } from "./operations";
import { CaptionField } from "./StyleFields";

export const formats = {
  PDF: { label: "PDF, to print" },
  SVG: { label: "ZIP of SVG files" },
  PNG: { label: "ZIP of PNG files" },
};

const layouts = {
  LABELS: { label: "Labels: 21 on A4, 10 on Letter" },
  SMALL_LABELS: { label: "Small labels: 65 on A4, 30 on Letter" },
  CARDS: { label: "Cards: 4 a page" },
  POSTER: { label: "Posters: 1 a page" },
};

const papers = { A4: { label: "A4" }, LETTER: { label: "Letter" } };

export type Printed = Pick<PrintInput, "ids" | "filter" | "exceptIds" | "campaignId">;

export function PrintButton({ links, size }: { links: Printed; size?: "xs" }) {
  return (
    <DialogButton label="Print" title="Print QR codes" size="lg" button={size && { size, px: 10 }}>
      {() => <PrintForm links={links} />}
    </DialogButton>
  );
}

export function PrintForm({ links }: { links: Printed }) {
  return (
    <QueryState query={useGraphQuery(QrStyles, {})}>
      {({ tenant }) => <Choices links={links} styles={tenant.qrStyles} />}
    </QueryState>
  );
}

function Choices({ links, styles }: { links: Printed; styles: SavedStyle[] }) {
  const send = useSend();
  const navigate = useNavigate();
  const tenantId = useWorkspace().id;
  const initialValues = {
    format: "PDF" as keyof typeof formats,
    layout: "LABELS" as keyof typeof layouts,
    paper: (/-(US|CA)$/.test(navigator.language) ? "LETTER" : "A4") as keyof typeof papers,
    cropMarks: true,
    /** These two follow the default style until they are chosen. */
    saved: null as string | null,
    caption: null as string | null,
  };
  type Values = typeof initialValues;
  const isCut = ({ format, layout }: Values) => format === "PDF" && (layout === "CARDS" || layout === "POSTER");
  function inputOf(values: Values) {
    const { saved, caption, cropMarks, ...sheet } = values;
    const style = styles.find(({ name, isDefault }) => (saved === null ? isDefault : name === saved));
    const usual = style?.caption || (values.format === "PDF" ? "{title}\n{link}" : "");
    return {
      ...links,
      ...sheet,
      cropMarks: cropMarks && isCut(values),
      style: { saved: style?.name ?? "", caption: caption ?? usual },
    };
  }
  const form = useActionForm({
    initialValues,
    submit: async (values) => (await send(PrintStart, { input: inputOf(values) })).printStart,
    onSuccess: () => navigate({ to: "/w/$tenantId/print", params: { tenantId } }),
    done: "The file is being made",
  });
  const { values, setFieldValue } = form.fields;
  const input = inputOf(values);
  const { data, error, outdated } = useLiveQuery(PrintPreview, { input });
  const preview = data?.printPreview;
  const problem = error?.message ?? preview?.userErrors[0]?.message;
  return (
    <Form form={form}>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
        <NativeSelect label="File" data={optionsOf(formats)} {...form.field("format")} />
        <NativeSelect
          label="Style"
          data={[{ value: "", label: "Plain" }, ...styles.map(({ name }) => name)]}
          value={input.style.saved}
          onChange={({ target }) => setFieldValue("saved", target.value)}
        />
        {values.format === "PDF" && (
          <>
            <NativeSelect label="Layout" data={optionsOf(layouts)} {...form.field("layout")} />
            <NativeSelect label="Paper" data={optionsOf(papers)} {...form.field("paper")} />
          </>
        )}
      </SimpleGrid>
      <CaptionField value={input.style.caption} onChange={(caption) => setFieldValue("caption", caption)} />
      {isCut(values) && <Checkbox label="Crop marks and bleed" {...form.field("cropMarks", { type: "checkbox" })} />}
      <Stack gap="xs" role="status" aria-busy={outdated} inert={outdated} opacity={outdated ? 0.6 : 1}>
        <Text c={problem ? "dimmed" : undefined} mih="1lh">
          {problem ??
            (preview &&
              `${count(preview.codes, "code")}${preview.pages ? `, on ${count(preview.pages, "page")}` : ""}.`)}
        </Text>
        {preview?.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      </Stack>
      <Submit form={form} mr="auto">
        Make the file
      </Submit>
    </Form>
  );
}
