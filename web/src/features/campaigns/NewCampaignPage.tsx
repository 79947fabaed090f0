import { ActionIcon, Button, Checkbox, Group, Input, SimpleGrid, Text, TextInput } from "@mantine/core";
import { randomId, useDebouncedValue } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { Plus, Trash2 } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { type ActionForm, Form, Submit, useActionForm } from "@/components/Form";
import { LeaveGuard } from "@/components/LeaveGuard";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Row, Rows } from "@/components/Rows";
import { count } from "@/components/text";
import type { Payload } from "@/components/useAction";
import { useLinkCost } from "@/features/billing/useLinkCost";
import { ConversionSettings } from "@/features/conversions/operations";
import { DomainChooser, useDomainChoice } from "@/features/links/DomainChooser";
import { UrlField } from "@/features/links/editor/fields";
import { TagsField } from "@/features/links/TagsField";
import { useWorkspace } from "@/features/workspace/current";
import { ScheduleFields } from "./ScheduleFields";
import { inputOf, noSchedule, refuseUnfinished } from "./schedule";

const CampaignPreview = graphql(`
  query CampaignPreview($input: CampaignInput!) {
    campaignPreview(input: $input) { links { channel url } cost { amount currency } refusal userErrors { message } }
  }
`);

const CampaignCreate = graphql(
  `
  mutation CampaignCreate($input: CampaignInput!) {
    campaignCreate(input: $input) { campaign { id } userErrors { ...Problem } }
  }
`,
  [Problem],
);

const mostOfEach = 20;
const newChannel = () => ({ key: randomId(), source: "", medium: "", content: "" });

const blank = () => ({
  name: "",
  utmCampaign: "",
  domain: "",
  tags: [] as string[],
  trackConversions: null as boolean | null,
  destinations: [{ key: randomId(), url: "" }],
  channels: [newChannel()],
  schedule: noSchedule,
});

type Values = ReturnType<typeof blank>;

/** The part that decides which links there are. */
const planOf = ({ name, utmCampaign, destinations, channels }: Values) => ({
  name,
  utmCampaign,
  destinations: destinations.map(({ url }) => url),
  channels: channels.map(({ key, ...channel }) => channel),
});

export default function NewCampaignPage() {
  const send = useSend();
  const navigate = useNavigate();
  const { id: tenantId } = useWorkspace();
  const form = useActionForm({
    initialValues: blank(),
    submit: async (values): Promise<Payload & { campaign?: { id: string } | null }> => {
      const { tags, trackConversions, schedule } = values;
      const input = {
        ...planOf(values),
        ...{ tags, trackConversions, domain: choice.hostname, schedule: inputOf(schedule) },
        maxCost: cost?.amount,
      };
      return refuseUnfinished(schedule) ?? (await send(CampaignCreate, { input })).campaignCreate;
    },
    onSuccess: ({ campaign }) =>
      campaign &&
      navigate({
        to: "/w/$tenantId/campaigns/$campaignId",
        params: { tenantId, campaignId: campaign.id },
        ignoreBlocker: true,
      }),
    done: "Campaign created",
  });
  const { values } = form.fields;
  const cost = useLinkCost(form.fields.values.destinations.length * form.fields.values.channels.length);
  const choice = useDomainChoice(values.domain);
  const tracksByDefault = useGraphQuery(ConversionSettings, {}).data?.conversionSettings.trackByDefault;
  return (
    <Page title="New campaign" description="Each channel gets its own link to each destination.">
      {form.fields.isDirty() && <LeaveGuard />}
      <Form form={form}>
        <Section title="Campaign">
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextInput label="Name" placeholder="Spring sale" autoFocus {...form.field("name")} />
            <TextInput
              label="UTM campaign"
              placeholder={values.name.trim().toLowerCase().replace(/\s+/g, "-")}
              {...form.field("utmCampaign")}
            />
            <TagsField label="Tags" {...form.field("tags")} />
            <DomainChooser label="Domain" choice={choice} {...form.field("domain")} />
          </SimpleGrid>
          <Checkbox
            label="Track leads and sales"
            description="Adds wp_click to the address that visitors arrive at."
            checked={values.trackConversions ?? tracksByDefault ?? false}
            onChange={({ target }) => form.fields.setFieldValue("trackConversions", target.checked)}
          />
        </Section>
        <Destinations form={form} />
        <Channels form={form} />
        <Section title="Schedule" description="All of it is optional, and you can change it later.">
          <ScheduleFields fields={form.fields} destinations={values.destinations} />
        </Section>
        <Preview values={values} />
        <Submit form={form} ml="auto">
          Create {count(values.destinations.length * values.channels.length, "link")}
        </Submit>
      </Form>
    </Page>
  );
}

function Destinations({ form }: { form: ActionForm<Values> }) {
  const { values, errors, insertListItem, removeListItem } = form.fields;
  function add() {
    insertListItem("destinations", { key: randomId(), url: "" });
    insertListItem("schedule.laterUrls", { url: "" });
  }
  function remove(place: number) {
    removeListItem("destinations", place);
    removeListItem("schedule.laterUrls", place);
  }
  return (
    <Section title="Destinations">
      {values.destinations.map(({ key }, place) => (
        <Group key={key} gap="xs" align="flex-start" wrap="nowrap">
          <UrlField
            aria-label={`Destination ${place + 1}`}
            placeholder="https://"
            flex={1}
            {...form.field(`destinations.${place}.url`)}
            error={errors[`destinations.${place}`]}
          />
          <Remove what={`destination ${place + 1}`} among={values.destinations} onClick={() => remove(place)} />
        </Group>
      ))}
      <Add what="a destination" among={values.destinations} onClick={add} />
    </Section>
  );
}

const channelParts = [
  ["source", "Source, such as newsletter"],
  ["medium", "Medium, such as email"],
  ["content", "Content (optional)"],
];

function Channels({ form }: { form: ActionForm<Values> }) {
  const { values, errors, insertListItem, removeListItem } = form.fields;
  return (
    <Section title="Channels" description="Where you will put the links. These become their UTM parameters.">
      {values.channels.map(({ key }, place) => (
        <Group key={key} gap="xs" align="flex-start" wrap="nowrap">
          <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="xs" flex={1}>
            {channelParts.map(([part, hint]) => (
              <TextInput
                key={part}
                aria-label={`Channel ${place + 1} ${part}`}
                placeholder={hint}
                autoCapitalize="none"
                {...form.field(`channels.${place}.${part}`)}
              />
            ))}
          </SimpleGrid>
          <Remove
            what={`channel ${place + 1}`}
            among={values.channels}
            onClick={() => removeListItem("channels", place)}
          />
        </Group>
      ))}
      {errors.channels && <Input.Error role="alert">{errors.channels}</Input.Error>}
      <Add what="a channel" among={values.channels} onClick={() => insertListItem("channels", newChannel())} />
    </Section>
  );
}

type ItemProps = { what: string; among: unknown[]; onClick: () => void };

function Add({ what, among, onClick }: ItemProps) {
  return (
    <Button variant="default" mr="auto" leftSection={<Plus />} disabled={among.length >= mostOfEach} onClick={onClick}>
      Add {what}
    </Button>
  );
}

function Remove({ what, among, onClick }: ItemProps) {
  return (
    <ActionIcon aria-label={`Remove ${what}`} mt={4} disabled={among.length < 2} onClick={onClick}>
      <Trash2 />
    </ActionIcon>
  );
}

function Preview({ values }: { values: Values }) {
  const typed = JSON.stringify(planOf(values));
  const [settled] = useDebouncedValue(typed, 300);
  const { data, error } = useGraphQuery(CampaignPreview, { input: JSON.parse(settled) }, { refetchInterval: false });
  // What was worked out for earlier input must not pass for this one's.
  const preview = settled === typed ? data?.campaignPreview : undefined;
  const { links = [], cost, refusal } = preview ?? {};
  const summary = cost && `${count(links.length, "link")}, ${cost.amount > 0 ? `for ${formatAmount(cost)}` : "free"}.`;
  return (
    <Section title="Preview" description={summary}>
      {refusal && <Notice tone="warn">{refusal}</Notice>}
      {links.length > 0 ? (
        <Rows label="Links to make">
          {links.map(({ channel, url }) => (
            <Row key={`${channel} ${url}`} title={channel} detail={url} />
          ))}
        </Rows>
      ) : (
        <Text c="dimmed">{error?.message ?? preview?.userErrors[0]?.message ?? "Working it out…"}</Text>
      )}
    </Section>
  );
}
