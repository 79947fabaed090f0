import { NativeSelect } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Section } from "@/components/Page";
import { useWorkspace } from "./current";

const TimeZoneSet = graphql(
  `mutation TimeZoneSet($timeZone: String!) { timeZoneSet(timeZone: $timeZone) { userErrors { ...Problem } } }`,
  [Problem],
);

/** Gives a new workspace the browser's zone. If that fails it keeps UTC, which is no reason to stop anyone. */
export async function adoptBrowserZone(tenantId?: string) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  await send(TimeZoneSet, { timeZone }, tenantId).catch(() => undefined);
}

export function TimeZone() {
  const { id, timeZone } = useWorkspace();
  const form = useActionForm({
    initialValues: { timeZone },
    submit: async (values) => (await send(TimeZoneSet, values, id)).timeZoneSet,
    done: "Time zone saved",
  });
  const zones = [...new Set(["UTC", timeZone, ...Intl.supportedValuesOf("timeZone")])].toSorted();
  return (
    <Section title="Time zone" description="Analytics count each day from midnight in this zone.">
      <Form form={form}>
        <NativeSelect
          label="Zone"
          data={zones.map((value) => ({ value, label: value.replaceAll("_", " ") }))}
          maw={400}
          {...form.field("timeZone")}
        />
        <Submit form={form} mr="auto">
          Save time zone
        </Submit>
      </Form>
    </Section>
  );
}
