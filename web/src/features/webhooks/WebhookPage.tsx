import { Button, Group, Stack, Text } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { ArrowLeft, Send, Webhook as WebhookIcon } from "lucide-react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { ConfirmButton, DialogButton } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";
import { DeliveryLog } from "./DeliveryLog";
import { EditWebhook, EnableWebhook, RotateSecret } from "./dialogs";
import { eventsInWords, nameOf, outcomeOf, stateOf } from "./labels";
import { OneWebhook, type Webhook, WebhookDelete, WebhookTest, WebhookUpdate } from "./operations";

const whyDisabled = {
  BY_HAND: "This webhook is disabled.",
  GONE: "This webhook was disabled because it answered 410 Gone.",
  FAILING: "This webhook was disabled because it failed every request for a day.",
};

function useListScreen() {
  return { to: "/w/$tenantId/webhooks", params: { tenantId: useWorkspace().id } } as const;
}

export default function WebhookPage() {
  const { webhookId = "" } = useParams({ strict: false });
  const query = useGraphQuery(OneWebhook, { id: webhookId });
  return (
    <Stack gap="sm">
      <TextLink {...useListScreen()} activeOptions={{ exact: true }} c="dimmed" mr="auto">
        <Group component="span" gap={6}>
          <ArrowLeft /> All webhooks
        </Group>
      </TextLink>
      <QueryState query={query}>
        {({ webhook }) =>
          webhook ? (
            <Details key={webhook.id} webhook={webhook} />
          ) : (
            <Page title="Webhook not found">
              <Empty icon={<WebhookIcon />} title="There is no such webhook here">
                It may have been deleted.
              </Empty>
            </Page>
          )
        }
      </QueryState>
    </Stack>
  );
}

function Details({ webhook }: { webhook: Webhook }) {
  const { id, url, disabledFor, failingSince, oldSecretUntil } = webhook;
  const send = useSend();
  const mayChange = useWorkspace().can("WEBHOOKS_WRITE");
  const test = useAction(async () => outcomeOf((await send(WebhookTest, { id })).webhookTest), "Test delivered");
  const { tone, label } = stateOf(webhook);
  const testButton = (
    <Button leftSection={<Send />} loading={test.isPending} onClick={() => test.mutate()}>
      Send test
    </Button>
  );
  return (
    <Page title={nameOf(webhook)} actions={mayChange && testButton}>
      {disabledFor && (
        <Notice tone="warn">
          {whyDisabled[disabledFor]} Its events are kept for seven days, and can be sent when you enable it.
        </Notice>
      )}
      {webhook.held && (
        <Notice tone="warn">This service was restored from a backup. Events wait until that is confirmed.</Notice>
      )}
      {!disabledFor && failingSince && (
        <Notice tone="warn">
          Every request has failed since <Time value={failingSince} precise />. After a day of that, the webhook is
          disabled.
        </Notice>
      )}
      <Section title="Endpoint" description={eventsInWords(webhook)} actions={<Status tone={tone}>{label}</Status>}>
        <Copyable value={url} label="the URL" />
        {oldSecretUntil && (
          <Text c="dimmed">
            The previous secret signs too, until <Time value={oldSecretUntil} precise />.
          </Text>
        )}
        {mayChange && <Changes webhook={webhook} />}
      </Section>
      <DeliveryLog webhookId={id} />
    </Page>
  );
}

function Changes({ webhook }: { webhook: Webhook }) {
  const { id } = webhook;
  const send = useSend();
  const navigate = useNavigate();
  const list = useListScreen();
  const disable = useAction(
    async () => (await send(WebhookUpdate, { id, input: { enabled: false } })).webhookUpdate,
    "Webhook disabled",
  );
  return (
    <Group gap="xs">
      <DialogButton label="Edit" title="Edit the webhook">
        {(close) => <EditWebhook webhook={webhook} close={close} />}
      </DialogButton>
      <DialogButton label="Rotate secret" title="Rotate the signing secret">
        {(close) => <RotateSecret webhook={webhook} close={close} />}
      </DialogButton>
      {webhook.disabledFor ? (
        <DialogButton label="Enable" title="Enable the webhook">
          {(close) => <EnableWebhook id={id} close={close} />}
        </DialogButton>
      ) : (
        <Button variant="default" loading={disable.isPending} onClick={() => disable.mutate()}>
          Disable
        </Button>
      )}
      <ConfirmButton
        label="Delete"
        title="Delete this webhook?"
        submit={async () => (await send(WebhookDelete, { id })).webhookDelete}
        onSuccess={() => navigate(list)}
        done="Webhook deleted"
      >
        Its log goes with it, and events that are still waiting are never sent.
      </ConfirmButton>
    </Group>
  );
}
