import { Input, NativeSelect, Radio, SimpleGrid, Stack, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Row, Rows } from "@/components/Rows";
import { keyIn, optionsOf } from "@/components/text";
import { refuse } from "@/components/useAction";
import { useUsableDomains } from "@/features/links/DomainChooser";
import { useWorkspace } from "@/features/workspace/current";
import { zoneOptions } from "@/features/workspace/TimeZone";
import { EncodingField } from "./EncodingField";
import classes from "./imports.module.css";
import { dateOrders, importFields } from "./labels";
import { type Import, ImportConfigure, type ImportField } from "./operations";

/** The options in force, as `importConfigure` takes them. */
export function optionsIn({ options: { updateChanged, ...options }, columns }: Import) {
  return { ...options, columns: columns.length > 0 ? columns.map(({ field }) => field) : null };
}

function faultIn(fields: ImportField[], columns: Import["columns"]) {
  const repeatsOnItsSheet = (field: ImportField, place: number) =>
    fields.slice(0, place).some((other, at) => other === field && columns[at]?.sheet === columns[place]?.sheet);
  const twice = fields.find((field, place) => !importFields[field].repeats && repeatsOnItsSheet(field, place));
  if (twice) return `Only one column can be “${importFields[twice].label}”.`;
  return fields.includes("URL") ? undefined : `One column must be “${importFields.URL.label}”.`;
}

export function OptionsForm({ job, onSaved }: { job: Import; onSaved?: () => void }) {
  const send = useSend();
  const domains = useUsableDomains();
  const { options, columns, needsDateOrder, needsEncoding, undecoded } = job;
  const homeZone = useWorkspace().timeZone;
  const isFile = columns.length > 0;
  const form = useActionForm({
    initialValues: {
      domain: options.domain ?? "",
      dateOrder: options.dateOrder ?? "",
      timeZone: options.timeZone ?? "",
      encoding: options.encoding ?? "",
      columns: columns.map(({ field }) => field),
    },
    submit: async (values) => {
      const input = {
        domain: values.domain || null,
        dateOrder: keyIn(dateOrders, values.dateOrder),
        timeZone: values.timeZone || null,
        encoding: values.encoding || null,
        acceptLosses: options.acceptLosses,
        columns: isFile ? values.columns : null,
      };
      if (needsEncoding && input.encoding === options.encoding) return refuse("encoding", "Choose another encoding.");
      const fault = isFile && faultIn(values.columns, columns);
      if (fault) return refuse("columns", fault);
      // Other columns may have no such dates, so then the server decides.
      const sameColumns = columns.every(({ field }, place) => field === values.columns[place]);
      if (needsDateOrder && sameColumns && !input.dateOrder) return refuse("dateOrder", "Choose one of the two.");
      return (await send(ImportConfigure, { id: job.id, input })).importConfigure;
    },
    onSuccess: onSaved,
  });
  const { errors, clearFieldError } = form.fields;

  return (
    <Form form={form}>
      {(needsEncoding || undecoded.length > 0) && <EncodingField undecoded={undecoded} {...form.field("encoding")} />}
      {(needsDateOrder || options.dateOrder) && (
        <Radio.Group label="Which comes first in the dates?" {...form.field("dateOrder")}>
          <Stack gap="xs" my={4}>
            {optionsOf(dateOrders).map((order) => (
              <Radio key={order.value} {...order} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      {isFile && (
        <Stack gap={4} onChange={() => clearFieldError("columns")}>
          <Text fw={500}>What each column holds</Text>
          <Rows label="Columns">
            {columns.map(({ name, samples, sheet }, place) => {
              const title = sheet ? `${sheet}: ${name}` : name;
              const shown = <span className={classes.clamped}>{samples.join(" · ") || "Empty"}</span>;
              return (
                // biome-ignore lint/suspicious/noArrayIndexKey: A column is known by its place; headers can repeat.
                <Row key={place} title={title} detail={shown}>
                  <NativeSelect aria-label={title} data={optionsOf(importFields)} {...form.field(`columns.${place}`)} />
                </Row>
              );
            })}
          </Rows>
          {errors.columns && <Input.Error role="alert">{errors.columns}</Input.Error>}
        </Stack>
      )}
      <SimpleGrid cols={{ base: 1, sm: isFile ? 2 : 1 }}>
        <NativeSelect
          label="Domain"
          description="A row’s own domain must be one of yours; other rows take your default."
          data={[
            { value: "", label: "Each row’s own" },
            ...domains.map(({ hostname, displayName }) => ({ value: hostname, label: `All on ${displayName}` })),
          ]}
          {...form.field("domain")}
        />
        {isFile && (
          <NativeSelect
            label="Time zone"
            description={`For dates and times that name none. By default a time is in UTC, and a day in ${homeZone}.`}
            data={[{ value: "", label: "Default" }, ...zoneOptions(options.timeZone ?? "UTC")]}
            {...form.field("timeZone")}
          />
        )}
      </SimpleGrid>
      <Submit form={form} mr="auto">
        Show the preview
      </Submit>
    </Form>
  );
}
