import { Blocks } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { ConfirmButton } from "@/components/Dialog";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { scopeLabels } from "@/features/apikeys/scopes";

const ConnectedApps = graphql(
  `query ConnectedApps { tenant { connectedApps { id name returnsTo scopes giver createdAt lastUsedAt } } }`,
);
const AppDisconnect = graphql(
  `mutation AppDisconnect($id: ID!) { appDisconnect(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function AppsPage() {
  const query = useGraphQuery(ConnectedApps, {});
  const send = useSend();
  return (
    <Page title="Connected apps" description="An app can never do more than the person who connected it.">
      <QueryState query={query}>
        {({ tenant: { connectedApps } }) =>
          connectedApps.length === 0 ? (
            <Empty icon={<Blocks />} title="No connected apps">
              An app or an assistant shows here once you have allowed it.
            </Empty>
          ) : (
            <Rows label="Connected apps">
              {connectedApps.map((app) => (
                <Row
                  key={app.id}
                  icon={<Blocks />}
                  title={
                    <>
                      <bdi>{app.name}</bdi> · {app.returnsTo}
                    </>
                  }
                  detail={
                    <>
                      <div>{app.scopes.map((scope) => scopeLabels[scope]).join(", ")}</div>
                      Connected by {app.giver} <Time value={app.createdAt} />
                      {app.lastUsedAt && (
                        <>
                          {" "}
                          · Last used <Time value={app.lastUsedAt} />
                        </>
                      )}
                    </>
                  }
                >
                  <ConfirmButton
                    label="Disconnect"
                    title={`Disconnect ${app.name}?`}
                    button={{ size: "xs" }}
                    submit={async () => (await send(AppDisconnect, { id: app.id })).appDisconnect}
                    done="App disconnected"
                  >
                    It is refused from its next request. The links and webhooks that it made stay.
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
      <Section
        title="Connect an assistant"
        description="Add this address to it as an MCP server. It can then make, find and edit links, and answer questions about clicks."
      >
        <Copyable value={`${location.origin}/mcp`} label="the MCP address" />
      </Section>
    </Page>
  );
}
