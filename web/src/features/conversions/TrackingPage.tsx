import { Button, Checkbox, NativeSelect, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { ConfirmButton } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { useAction } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";
import { ConversionSettings } from "./operations";
import { Shops } from "./Shops";

const ConversionSettingsUpdate = graphql(
  `
  mutation ConversionSettingsUpdate($input: ConversionSettingsInput!) {
    conversionSettingsUpdate(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const PublishableKeyRenew = graphql(
  `mutation PublishableKeyRenew { publishableKeyRenew { userErrors { ...Problem } } }`,
  [Problem],
);

type Props = { settings: ResultOf<typeof ConversionSettings>["conversionSettings"]; canChange: boolean };

export default function TrackingPage() {
  const { can, suspended } = useWorkspace();
  const canChange = can("SETTINGS_WRITE") && !suspended;
  const guide = (
    <>
      See which link brought each sign-up and sale. The guide is{" "}
      <TextLink to="/manual/{-$page}" params={{ page: "measure-a-campaign" }} underline="always">
        Measure a campaign
      </TextLink>
      .
    </>
  );
  return (
    <Page title="Tracking" description={guide}>
      {!canChange && <Notice tone="plain">Only an owner or an admin can change these.</Notice>}
      <QueryState query={useGraphQuery(ConversionSettings, {})}>
        {({ conversionSettings: settings }) => (
          <>
            <Choices settings={settings} canChange={canChange} />
            <Script settings={settings} canChange={canChange} />
            {canChange && <Shops />}
            <Section title="From your own server" description="Use an API key that may report conversions.">
              <Copyable value={request(new URL(settings.scriptUrl).origin)} label="the request" />
            </Section>
          </>
        )}
      </QueryState>
    </Page>
  );
}

const request = (origin: string) =>
  `curl ${origin}/v1/conversions --header "Authorization: Bearer $KEY" --json '{"kind": "SALE", "eventId": "order-1", "customerId": "ama@example.com", "clickId": "'$WP_CLICK'", "amount": 4500, "currency": "GHS"}'`;

const attributions = [
  { value: "LAST_CLICK", label: "The last click" },
  { value: "FIRST_CLICK", label: "The first click" },
];

function Choices({ settings: { attribution, trackByDefault }, canChange }: Props) {
  const send = useSend();
  const form = useActionForm({
    initialValues: { attribution, trackByDefault },
    submit: async (input) => (await send(ConversionSettingsUpdate, { input })).conversionSettingsUpdate,
    done: "Saved",
  });
  return (
    <Section title="Links">
      <Form form={form}>
        <Checkbox
          label="Track new links by default"
          description="A tracked link adds wp_click to its destination. You can choose for each link."
          disabled={!canChange}
          {...form.field("trackByDefault", { type: "checkbox" })}
        />
        <NativeSelect
          label="Credit goes to"
          description="Among a customer’s clicks in the 90 days before. Past figures follow within minutes."
          data={attributions}
          disabled={!canChange}
          maw="32rem"
          {...form.field("attribution")}
        />
        {canChange && (
          <Submit form={form} mr="auto">
            Save
          </Submit>
        )}
      </Form>
    </Section>
  );
}

function Script({ settings: { publishableKey, scriptUrl }, canChange }: Props) {
  const send = useSend();
  const renew = async () => (await send(PublishableKeyRenew, {})).publishableKeyRenew;
  const make = useAction(renew, "Key made");
  const action = publishableKey ? (
    <ConfirmButton label="Replace key" title="Replace the publishable key?" submit={renew} done="Key replaced">
      Your site reports no leads until it has the new key.
    </ConfirmButton>
  ) : (
    <Button loading={make.isPending} onClick={() => make.mutate()}>
      Get the script
    </Button>
  );
  return (
    <Section
      title="On your site"
      description="A small script keeps the click in a cookie of your own site, and can report sign-ups."
      actions={canChange && action}
    >
      {publishableKey && (
        <>
          <Text>Put this on every page. Its key is no secret, since it can only report leads.</Text>
          <Copyable value={`<script src="${scriptUrl}" data-key="${publishableKey}"></script>`} label="the script" />
          <Text>When someone signs up, call:</Text>
          <Copyable value="waypost.lead({ customerId: email })" label="the call" />
          <Text c="dimmed">
            If you ask for consent first, add <code>data-consent</code> to the tag, and call{" "}
            <code>waypost.consent()</code> once you have it.
          </Text>
        </>
      )}
    </Section>
  );
}
