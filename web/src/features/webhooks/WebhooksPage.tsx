import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useGraphQuery } from "@/api/queries";
import { DialogButton } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { useWorkspace } from "@/features/workspace/current";
import { AddWebhook } from "./dialogs";
import { eventsInWords, nameOf, stateOf } from "./labels";
import { type Webhook, Webhooks } from "./operations";

export default function WebhooksPage() {
  const query = useGraphQuery(Webhooks, {});
  const add = useWorkspace().can("WEBHOOKS_WRITE") && (
    <DialogButton label="Add webhook" title="Add a webhook" button={{ variant: "filled", leftSection: <Plus /> }}>
      {(close) => <AddWebhook close={close} />}
    </DialogButton>
  );
  return (
    <Page title="Webhooks" description="Tell your own servers what happens in this workspace." actions={add}>
      <QueryState query={query}>
        {({ tenant: { webhooks } }) =>
          webhooks.length === 0 ? (
            <Empty icon={<WebhookIcon />} title="No webhooks yet">
              Add a URL, and it gets a signed request when a link, a domain or the wallet changes, or clicks come in.
            </Empty>
          ) : (
            <Rows label="Webhooks">
              {webhooks.map((webhook) => (
                <WebhookRow key={webhook.id} webhook={webhook} />
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Page>
  );
}

function WebhookRow({ webhook }: { webhook: Webhook }) {
  const params = { tenantId: useWorkspace().id, webhookId: webhook.id };
  const { tone, label } = stateOf(webhook);
  return (
    <Row
      icon={<WebhookIcon />}
      title={
        <TextLink to="/w/$tenantId/webhooks/$webhookId" params={params} inherit>
          {nameOf(webhook)}
        </TextLink>
      }
      detail={
        <>
          <div data-wide>{webhook.url}</div>
          {eventsInWords(webhook)}
        </>
      }
    >
      <Status tone={tone}>{label}</Status>
    </Row>
  );
}
