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

/** A select's options, among which is `current` even if the browser knows it by another name. */
export function zoneOptions(current: string) {
  const zones = [...new Set(["UTC", current, ...Intl.supportedValuesOf("timeZone")])].toSorted();
  return zones.map((value) => ({ value, label: value.replaceAll("_", " ") }));
}

export function TimeZone() {
  const { id, timeZone } = useWorkspace();
  const form = useActionForm({
    initialValues: { timeZone },
    submit: async (values) => (await send(TimeZoneSet, values, id)).timeZoneSet,
    done: "Time zone saved",
  });
  return (
    <Section title="Time zone" description="Analytics count each day from midnight in this zone.">
      <Form form={form}>
        <NativeSelect label="Zone" data={zoneOptions(timeZone)} maw={400} {...form.field("timeZone")} />
        <Submit form={form} mr="auto">
          Save time zone
        </Submit>
      </Form>
    </Section>
  );
}
