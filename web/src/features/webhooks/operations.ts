import { graphql, Problem, type ResultOf } from "@/api/graphql";

const WebhookFields = graphql(`
  fragment WebhookFields on Webhook @_unmask {
    id url description events disabledFor failingSince oldSecretUntil waitingEvents droppedEvents held
  }
`);

const DeliveryFields = graphql(`
  fragment DeliveryFields on WebhookDelivery @_unmask {
    id type payload status createdAt attempts attemptedAt nextAttemptAt durationMs responseStatus responseBody problem
  }
`);

export type Webhook = ResultOf<typeof WebhookFields>;
export type Delivery = ResultOf<typeof DeliveryFields>;

export const Webhooks = graphql(`query Webhooks { tenant { webhooks { ...WebhookFields } } }`, [WebhookFields]);

export const OneWebhook = graphql(`query OneWebhook($id: ID!) { webhook(id: $id) { ...WebhookFields } }`, [
  WebhookFields,
]);

export const Deliveries = graphql(
  `
  query Deliveries($id: ID!, $status: WebhookDeliveryStatus, $after: Cursor) {
    webhook(id: $id) {
      deliveries(first: 25, status: $status, after: $after) { nodes { ...DeliveryFields } pageInfo { hasNextPage endCursor } }
    }
  }
`,
  [DeliveryFields],
);

export const WebhookCreate = graphql(
  `mutation WebhookCreate($input: WebhookCreateInput!) { webhookCreate(input: $input) { secret userErrors { ...Problem } } }`,
  [Problem],
);

export const WebhookUpdate = graphql(
  `mutation WebhookUpdate($id: ID!, $input: WebhookUpdateInput!) { webhookUpdate(id: $id, input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

export const WebhookRotateSecret = graphql(
  `mutation WebhookRotateSecret($id: ID!) { webhookRotateSecret(id: $id) { secret userErrors { ...Problem } } }`,
  [Problem],
);

export const WebhookDelete = graphql(
  `mutation WebhookDelete($id: ID!) { webhookDelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const WebhookTest = graphql(
  `mutation WebhookTest($id: ID!) { webhookTest(id: $id) { delivery { ...DeliveryFields } userErrors { ...Problem } } }`,
  [DeliveryFields, Problem],
);

export const WebhookDeliveryResend = graphql(
  `mutation WebhookDeliveryResend($id: ID!) { webhookDeliveryResend(id: $id) { delivery { ...DeliveryFields } userErrors { ...Problem } } }`,
  [DeliveryFields, Problem],
);
