import { Button, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { Inbox, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { usePagedQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { DialogButton } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";
import { deliveryState, lastSucceeded, outcomeOf } from "./labels";
import { Deliveries, type Delivery, WebhookDeliveryResend } from "./operations";

const filters = [
  { value: "", label: "All" },
  { value: "DELIVERED", label: "Delivered" },
  { value: "PENDING", label: "Waiting or retrying" },
  { value: "FAILED", label: "Failed" },
];

const noMore = { hasNextPage: false, endCursor: null };

export function DeliveryLog({ webhookId }: { webhookId: string }) {
  const [status, setStatus] = useState<Delivery["status"] | "">("");
  const query = usePagedQuery(
    Deliveries,
    { id: webhookId, status: status || null },
    (page) => page.webhook?.deliveries.pageInfo ?? noMore,
  );
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <Title order={2} mr="auto">
          Deliveries
        </Title>
        <NativeSelect
          aria-label="Show"
          data={filters}
          value={status}
          onChange={(event) => setStatus(event.target.value as typeof status)}
        />
        <Button variant="default" leftSection={<RefreshCw />} onClick={() => query.refetch()}>
          Refresh
        </Button>
      </Group>
      <QueryState query={query}>
        {({ pages }) => {
          const deliveries = pages.flatMap((page) => page.webhook?.deliveries.nodes ?? []);
          return deliveries.length === 0 ? (
            <Empty icon={<Inbox />} title={status ? "None of these" : "Nothing has been sent yet"}>
              Each event is listed here for up to seven days, with the answer that it got.
            </Empty>
          ) : (
            <Rows label="Deliveries">
              {deliveries.map((delivery) => (
                <DeliveryRow key={delivery.id} delivery={delivery} />
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Stack>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }) {
  const { id, type, createdAt, attempts, responseStatus, problem } = delivery;
  const send = useSend();
  const resend = useAction(
    async () => outcomeOf((await send(WebhookDeliveryResend, { id })).webhookDeliveryResend),
    "Resent and delivered",
  );
  const { tone, label } = deliveryState(delivery);
  return (
    <Row
      title={type}
      detail={
        <div data-wide>
          <Time value={createdAt} precise />
          {delivery.status === "DELIVERED" && !lastSucceeded(delivery) && " · A later resend failed"}
          {responseStatus && ` · Answered ${responseStatus}`}
          {problem && attempts > 0 && !responseStatus && " · No answer"}
          {attempts > 1 && ` · ${attempts} attempts`}
        </div>
      }
    >
      <Status tone={tone}>{label}</Status>
      <DialogButton label="Details" title={type} size="lg" button={{ size: "xs" }}>
        {() => <DeliveryDetails delivery={delivery} />}
      </DialogButton>
      {useWorkspace().can("WEBHOOKS_WRITE") && (
        <Button variant="default" size="xs" loading={resend.isPending} onClick={() => resend.mutate()}>
          Resend
        </Button>
      )}
    </Row>
  );
}

function DeliveryDetails({ delivery }: { delivery: Delivery }) {
  const { id, payload, attemptedAt, nextAttemptAt, durationMs, responseStatus, responseBody, problem } = delivery;
  return (
    <Stack gap="xs">
      <Text fw={500}>Last attempt</Text>
      <Text c="dimmed">
        {attemptedAt ? <Time value={attemptedAt} precise /> : "None yet"}
        {responseStatus && ` · Answered ${responseStatus} in ${durationMs} ms`}
        {attemptedAt && nextAttemptAt && (
          <>
            {" · Next attempt "}
            <Time value={nextAttemptAt} precise />
          </>
        )}
      </Text>
      {problem && <Notice tone="warn">{problem}</Notice>}
      {responseBody && <Copyable value={responseBody} label="the answer" />}
      <Text fw={500} mt="xs">
        Payload
      </Text>
      <Copyable value={JSON.stringify(JSON.parse(payload), null, 2)} label="the payload" />
      <Text fw={500} mt="xs">
        webhook-id
      </Text>
      <Copyable value={id} label="the ID" />
    </Stack>
  );
}
