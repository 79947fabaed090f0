import { Button, Group, PasswordInput, Text } from "@mantine/core";
import { Plus, Store } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { optionsOf } from "@/components/text";
import { useAction } from "@/components/useAction";

const ShopConnections = graphql(
  `query ShopConnections { shopConnections { id provider url hasSecret heardAt heard } }`,
);

type Shop = ResultOf<typeof ShopConnections>["shopConnections"][number];

const ShopConnect = graphql(
  `mutation ShopConnect($provider: ShopProvider!) { shopConnect(provider: $provider) { userErrors { ...Problem } } }`,
  [Problem],
);

const ShopSecretSet = graphql(
  `
  mutation ShopSecretSet($id: ID!, $secret: String!) {
    shopSecretSet(id: $id, secret: $secret) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const ShopDisconnect = graphql(
  `mutation ShopDisconnect($id: ID!) { shopDisconnect(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

const providers: Record<Shop["provider"], { label: string; steps: string; secret: string }> = {
  STRIPE: {
    label: "Stripe",
    steps:
      "In Stripe, add a webhook endpoint with this address. Choose the events charge.succeeded, charge.captured, checkout.session.completed, refund.created, refund.updated and refund.failed.",
    secret: "The endpoint’s signing secret, which begins with whsec_.",
  },
  PAYSTACK: {
    label: "Paystack",
    steps:
      "In Paystack’s settings, make this your webhook URL. An account has only one, so if your shop needs it, have the shop pass each request on unchanged.",
    secret: "Paystack signs with your secret key. It is stored encrypted, and used only to check signatures.",
  },
  SHOPIFY: {
    label: "Shopify",
    steps:
      "In Shopify’s notification settings, create two webhooks with this address, as JSON: for Order payment and for Refund create.",
    secret: "The key that Shopify says your webhooks are signed with.",
  },
};

export function Shops() {
  const send = useSend();
  const connect = useAction(
    async (provider: Shop["provider"]) => (await send(ShopConnect, { provider })).shopConnect,
    "Added. Now set it up.",
  );
  return (
    <Section
      title="From your payments"
      description="Payments and refunds become sales, with no code. Your wallet here is not involved."
    >
      <QueryState query={useGraphQuery(ShopConnections, {})}>
        {({ shopConnections }) =>
          shopConnections.length > 0 && (
            <Rows label="Connections">
              {shopConnections.map((shop) => (
                <Connection key={shop.id} shop={shop} />
              ))}
            </Rows>
          )
        }
      </QueryState>
      <Group gap="xs">
        {optionsOf(providers).map(({ value, label }) => (
          <Button
            key={value}
            variant="default"
            leftSection={<Plus />}
            disabled={connect.isPending}
            onClick={() => connect.mutate(value)}
          >
            {label}
          </Button>
        ))}
      </Group>
    </Section>
  );
}

function Connection({ shop: { id, provider, url, hasSecret, heardAt, heard } }: { shop: Shop }) {
  const send = useSend();
  const { label, steps, secret } = providers[provider];
  const detail = heardAt ? (
    <>
      Last event <Time value={heardAt} />. {heard}
    </>
  ) : (
    "No event has come yet."
  );
  return (
    <Row icon={<Store />} title={label} detail={detail}>
      {!hasSecret && <Status tone="warn">Needs its secret</Status>}
      <DialogButton label="Set up" title={`Set up ${label}`}>
        {(close) => (
          <DialogForm
            action="Save secret"
            close={close}
            initialValues={{ secret: "" }}
            submit={async ({ secret }) => (await send(ShopSecretSet, { id, secret })).shopSecretSet}
            done="Secret saved"
          >
            {(form) => (
              <>
                <Text>{steps}</Text>
                <Copyable value={url} label="the address" />
                <PasswordInput
                  label={hasSecret ? "New secret" : "Secret"}
                  description={secret}
                  autoComplete="off"
                  {...form.field("secret")}
                />
              </>
            )}
          </DialogForm>
        )}
      </DialogButton>
      <ConfirmButton
        label="Remove"
        title={`Remove ${label}?`}
        submit={async () => (await send(ShopDisconnect, { id })).shopDisconnect}
        done="Removed"
      >
        Its address stops working. The sales that it has brought stay.
      </ConfirmButton>
    </Row>
  );
}
