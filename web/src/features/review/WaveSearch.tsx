import { Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { send } from "@/api/client";
import { type BlockReason, graphql, Problem, type ResultOf } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { TimeField } from "@/components/TimeField";
import { count } from "@/components/text";
import { refuseHalfTyped, toInstant } from "@/components/times";
import { refuse } from "@/components/useAction";
import { ReasonField } from "@/features/abuse/fields";
import { ReviewedLinkFields } from "./operations";
import { NoteField, ReviewedLinks } from "./parts";

const WaveMatches = graphql(
  `
  query WaveMatches($filter: WaveFilter!) {
    waveSearch(filter: $filter) { count tenants trustedTenants sample { ...ReviewedLinkFields } }
  }
`,
  [ReviewedLinkFields],
);

const WaveBlock = graphql(
  `mutation WaveBlock($input: WaveBlockInput!) { waveBlock(input: $input, wait: false) { userErrors { ...Problem } } }`,
  [Problem],
);

// A search is kept with its filter and never read again unasked, so what is blocked is what was shown.
type Found = ResultOf<typeof WaveMatches>["waveSearch"] & { filter: ReturnType<typeof graphql.scalar<"WaveFilter">> };

export function WaveSearch() {
  const [found, setFound] = useState<Found>();
  const forget = () => setFound(undefined);
  const form = useActionForm({
    initialValues: { destination: "", alias: "", createdAfter: "", createdBefore: "" },
    submit: async (values) => {
      forget();
      const { createdAfter, createdBefore } = values;
      const refusal = refuseHalfTyped({ createdAfter, createdBefore });
      if (refusal) return refusal;
      const filter = {
        destination: values.destination.trim() || null,
        alias: values.alias.trim() || null,
        createdAfter: toInstant(createdAfter, "start"),
        createdBefore: toInstant(createdBefore, "end"),
      };
      if (!Object.values(filter).some(Boolean)) return refuse("destination", "Fill in at least one field.");
      setFound({ ...(await send(WaveMatches, { filter })).waveSearch, filter });
      return { userErrors: [] };
    },
  });
  const text = { autoCapitalize: "none", autoComplete: "off", spellCheck: false };

  return (
    <Section title="Find links" description="Searches every tenant’s links that are not blocked or deleted.">
      <Form form={form}>
        <SimpleGrid cols={{ base: 1, sm: 2 }} onChange={forget}>
          <TextInput
            label="Destination"
            description="A host, with its subdomains, or the start of a URL."
            {...text}
            {...form.field("destination")}
          />
          <TextInput label="Alias contains" {...text} {...form.field("alias")} />
          <TimeField label="Made from" {...form.field("createdAfter")} />
          <TimeField
            label="Made until"
            description="A date alone takes in that whole day."
            {...form.field("createdBefore")}
          />
        </SimpleGrid>
        <Submit form={form} mr="auto">
          Search
        </Submit>
      </Form>
      {found && <Matches found={found} onBlocked={forget} />}
    </Section>
  );
}

function Matches({ found, onBlocked }: { found: Found; onBlocked: () => void }) {
  if (found.count === 0) return <Notice tone="plain">No links match.</Notice>;
  const links = count(found.count, "link");
  const summary = `${links} of ${count(found.tenants, "tenant")} (${found.trustedTenants.toLocaleString()} trusted)`;
  return (
    <>
      <Group justify="space-between">
        <Text fw={600} role="status">
          {summary}
        </Text>
        <DialogButton label={`Block ${links}`} title={`Block ${links}?`} button={{ variant: "filled", color: "red" }}>
          {(close) => (
            <DialogForm
              initialValues={{ reason: "PHISHING" as BlockReason, note: "" }}
              submit={async (values) =>
                (await send(WaveBlock, { input: { ...values, filter: found.filter, expectedCount: found.count } }))
                  .waveBlock
              }
              onSuccess={onBlocked}
              action="Block"
              done="Blocking has begun"
              danger
              close={close}
            >
              {(form) => (
                <>
                  <Text>This stops {summary}. You can undo it.</Text>
                  <ReasonField description="Visitors are told." data-autofocus {...form.field("reason")} />
                  <NoteField {...form.field("note")} />
                </>
              )}
            </DialogForm>
          )}
        </DialogButton>
      </Group>
      <ReviewedLinks label="Matches" links={found.sample} />
      {found.sample.length < found.count && <Text c="dimmed">These are the newest {found.sample.length}.</Text>}
    </>
  );
}
