import { Anchor, Text } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { ConfirmButton, DialogButton } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useWorkspace } from "@/features/workspace/current";
import { CreateKey } from "./CreateKey";
import { allScopes, scopeLabels } from "./scopes";

const ApiKeys = graphql(
  `query ApiKeys { tenant { apiKeys { id name hint test scopes expiresAt lastUsedAt maker { memberId name } } } }`,
);

const ApiKeyRevoke = graphql(
  `mutation ApiKeyRevoke($id: ID!) { apiKeyRevoke(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function ApiKeysPage() {
  const query = useGraphQuery(ApiKeys, {});
  const { id, can } = useWorkspace();
  const sandboxId = useViewer().workspaces.find((workspace) => workspace.id === id)?.sandboxId;
  const create = can("KEYS_WRITE") && (
    <DialogButton label="Create key" title="Create an API key" button={{ variant: "filled", leftSection: <Plus /> }}>
      {(close) => <CreateKey close={close} />}
    </DialogButton>
  );
  return (
    <Page
      title="API keys"
      description={
        <>
          Keys let programs use this workspace. Try the API in{" "}
          <Anchor href="/graphiql" target="_blank" underline="always">
            the explorer
          </Anchor>
          , or read{" "}
          <Anchor href="/v1/docs" target="_blank" underline="always">
            the REST reference
          </Anchor>
          .
        </>
      }
      actions={
        <>
          {sandboxId && (
            <ButtonLink to="/w/$tenantId/links" params={{ tenantId: sandboxId }} variant="default">
              Open the sandbox
            </ButtonLink>
          )}
          {create}
        </>
      }
    >
      <QueryState query={query}>
        {({ tenant: { apiKeys } }) =>
          apiKeys.length === 0 ? (
            <Empty icon={<KeyRound />} title="No API keys yet">
              Create one for each program, with only the permissions that it needs.
            </Empty>
          ) : (
            <Rows label="API keys">
              {apiKeys.map((key) => (
                <KeyRow key={key.id} apiKey={key} />
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Page>
  );
}

function KeyRow({ apiKey }: { apiKey: ResultOf<typeof ApiKeys>["tenant"]["apiKeys"][number] }) {
  const { id, name, hint, scopes, expiresAt, lastUsedAt, maker } = apiKey;
  const send = useSend();
  const { can } = useWorkspace();
  const expired = expiresAt !== null && new Date(expiresAt) <= new Date();
  const everything = scopes.length === allScopes.length;
  return (
    <Row
      icon={<KeyRound />}
      title={
        <>
          {name}{" "}
          <Text span c="dimmed" ff="monospace" fz={12} ml={4}>
            {hint}…
          </Text>
        </>
      }
      detail={
        <>
          <div>{everything ? "All permissions" : scopes.map((scope) => scopeLabels[scope]).join(", ")}</div>
          {lastUsedAt ? (
            <>
              Last used <Time value={lastUsedAt} />
            </>
          ) : (
            "Never used"
          )}
          {maker?.name && ` · Belongs to ${maker.name}`}
          {expiresAt && !expired && (
            <>
              {" "}
              · Expires <Time value={expiresAt} />
            </>
          )}
        </>
      }
    >
      {maker && !maker.memberId && <Status tone="warn">Its maker has left</Status>}
      {apiKey.test && <Status tone="plain">Test key</Status>}
      {expired && <Status tone="warn">Expired</Status>}
      {can("KEYS_WRITE") && (
        <ConfirmButton
          label="Revoke"
          title={`Revoke ${name}?`}
          button={{ size: "xs" }}
          submit={async () => (await send(ApiKeyRevoke, { id })).apiKeyRevoke}
          done="Key revoked"
        >
          Any program that uses this key is refused from its next request.
        </ConfirmButton>
      )}
    </Row>
  );
}
