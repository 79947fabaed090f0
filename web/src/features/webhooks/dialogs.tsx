import { Button, Checkbox, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useSend } from "@/api/client";
import { Copyable } from "@/components/Copy";
import { DialogForm } from "@/components/Dialog";
import type { ActionForm } from "@/components/Form";
import { allEvents, eventLabels, type WebhookEvent } from "./labels";
import { type Webhook, WebhookCreate, WebhookRotateSecret, WebhookUpdate } from "./operations";

type Values = { url: string; description: string; events: WebhookEvent[] };
type Props = { webhook: Webhook; close: () => void };

export function AddWebhook({ close }: Pick<Props, "close">) {
  const send = useSend();
  const [secret, setSecret] = useState<string | null>(null);
  if (secret) return <Secret secret={secret} close={close} />;
  const initialValues: Values = { url: "", description: "", events: ["LINK_CREATED", "LINK_UPDATED", "LINK_DELETED"] };
  return (
    <DialogForm
      initialValues={initialValues}
      submit={async (input) => (await send(WebhookCreate, { input })).webhookCreate}
      onSuccess={(result) => setSecret(result.secret)}
      action="Add webhook"
      close={close}
    >
      {(form) => <Fields form={form} />}
    </DialogForm>
  );
}

export function EditWebhook({ webhook: { id, url, description, events }, close }: Props) {
  const send = useSend();
  return (
    <DialogForm
      initialValues={{ url, description, events }}
      submit={async (input) => (await send(WebhookUpdate, { id, input })).webhookUpdate}
      done="Webhook saved"
      action="Save"
      close={close}
    >
      {(form) => <Fields form={form} />}
    </DialogForm>
  );
}

export function RotateSecret({ webhook: { id }, close }: Props) {
  const send = useSend();
  const [secret, setSecret] = useState<string | null>(null);
  if (secret) return <Secret secret={secret} close={close} />;
  return (
    <DialogForm
      initialValues={{}}
      submit={async () => (await send(WebhookRotateSecret, { id })).webhookRotateSecret}
      onSuccess={(result) => setSecret(result.secret)}
      action="Rotate secret"
      close={close}
    >
      {() => (
        <Text>You get a new secret. Requests are signed with the present one too for a day, and then it ends.</Text>
      )}
    </DialogForm>
  );
}

function Fields({ form }: { form: ActionForm<Values> }) {
  const everything = form.fields.values.events.length === allEvents.length;
  return (
    <>
      <TextInput
        label="Endpoint URL"
        placeholder="https://example.com/hooks"
        inputMode="url"
        autoComplete="off"
        data-autofocus
        {...form.field("url")}
      />
      <TextInput label="Description" placeholder="What it is for" autoComplete="off" {...form.field("description")} />
      <Checkbox.Group label="Events" {...form.field("events")}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" my={6}>
          {allEvents.map((event) => (
            <Checkbox key={event} value={event} label={eventLabels[event]} radius="sm" />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
      <Button
        variant="default"
        size="xs"
        mr="auto"
        onClick={() => form.fields.setFieldValue("events", everything ? [] : allEvents)}
      >
        {everything ? "Choose none" : "Choose all"}
      </Button>
    </>
  );
}

function Secret({ secret, close }: { secret: string; close: () => void }) {
  return (
    <Stack>
      <Text>
        Copy the signing secret now, since it is shown only this once. Any Standard Webhooks library can check our
        requests with it.
      </Text>
      <Copyable value={secret} label="the secret" />
      <Button ml="auto" onClick={close} autoFocus>
        Done
      </Button>
    </Stack>
  );
}
