import { Button, Checkbox, Radio, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSend, useTenantId } from "@/api/client";
import { graphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { DialogForm } from "@/components/Dialog";
import type { ActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { count } from "@/components/text";
import { useIdempotencyKey } from "@/components/useIdempotencyKey";
import { allEvents, eventLabels, type WebhookEvent } from "./labels";
import { OneWebhook, type Webhook, WebhookCreate, WebhookRotateSecret, WebhookUpdate } from "./operations";

type Values = { url: string; description: string; events: WebhookEvent[] };
type Props = { webhook: Webhook; close: () => void };

export function AddWebhook({ close }: Pick<Props, "close">) {
  const send = useSend();
  const [secret, setSecret] = useState<string | null>(null);
  const attempt = useIdempotencyKey();
  if (secret) return <Secret secret={secret} close={close} />;
  const initialValues: Values = { url: "", description: "", events: ["LINK_CREATED", "LINK_UPDATED", "LINK_DELETED"] };
  return (
    <DialogForm
      initialValues={initialValues}
      submit={async (input) =>
        (await send(WebhookCreate, { input: { ...input, idempotencyKey: attempt.keyFor(input) } })).webhookCreate
      }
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

/** The API counts no further. */
const mostCounted = 10_000;

export function EnableWebhook({ id, close }: { id: string; close: () => void }) {
  const send = useSend();
  // Events may have been queued since the page was read.
  const query = useQuery({ ...graphQuery(OneWebhook, { id }, useTenantId()), refetchOnMount: "always" });
  return (
    <DialogForm
      initialValues={{ backlog: "send" }}
      submit={async ({ backlog }) =>
        (await send(WebhookUpdate, { id, input: { enabled: true, skipWaiting: backlog === "skip" } })).webhookUpdate
      }
      done="Webhook enabled"
      action="Enable"
      close={close}
    >
      {(form) => (
        <QueryState query={query}>
          {({ webhook }) => {
            const [waiting, dropped] = [webhook?.waitingEvents ?? 0, webhook?.droppedEvents ?? 0];
            const events = `${waiting === mostCounted ? "At least " : ""}${count(waiting, "event")}`;
            return (
              <>
                {waiting === 0 ? (
                  <Text>No events are waiting for it.</Text>
                ) : (
                  <Radio.Group label={`${events} ${waiting === 1 ? "is" : "are"} waiting`} {...form.field("backlog")}>
                    <Stack gap="sm" my={6}>
                      <Radio value="send" label="Send what is waiting" description="Each event keeps its own time." />
                      <Radio value="skip" label="Skip what is waiting" description="Only new events are sent." />
                    </Stack>
                  </Radio.Group>
                )}
                {dropped > 0 && <Notice tone="warn">{count(dropped, "older event")} could not be kept.</Notice>}
              </>
            );
          }}
        </QueryState>
      )}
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
