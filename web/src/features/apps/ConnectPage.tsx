import { Button, Group, List, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { Form, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Failure } from "@/components/QueryState";
import { scopeLabels } from "@/features/apikeys/scopes";
import { preferredMembership, workspaceQuery } from "@/features/workspace/current";
import { PublicPage } from "@/shell/PublicPage";

const AppRequest = graphql(
  `query AppRequest($request: String!) { appRequest(request: $request) { appName returnsTo scopes } }`,
);
const AppAnswer = graphql(
  `mutation AppAnswer($request: String!, $approved: Boolean!) {
    appAnswer(request: $request, approved: $approved) { redirectUrl userErrors { ...Problem } }
  }`,
  [Problem],
);

export default function ConnectPage() {
  const request = useSearch({ strict: false }).request ?? "";
  const { data, error, refetch } = useQuery(graphQuery(AppRequest, { request }));
  const { email } = useViewer();
  if (!data) return error && <Failure error={error} retry={refetch} />;
  if (!data.appRequest)
    return <PublicPage title="This request has expired" description="Go back to the app, and start again." />;
  return (
    <PublicPage title="Connect an app" footer={`You are signed in as ${email}.`}>
      <Consent request={request} asked={data.appRequest} />
    </PublicPage>
  );
}

type Props = { request: string; asked: NonNullable<ResultOf<typeof AppRequest>["appRequest"]> };

function Consent({ request, asked }: Props) {
  const { workspaces } = useViewer();
  const form = useActionForm({
    initialValues: { tenantId: preferredMembership(workspaces)?.id ?? "" },
    submit: async ({ tenantId }, pressed) =>
      (await send(AppAnswer, { request, approved: pressed === "allow" }, tenantId)).appAnswer,
    onSuccess: ({ redirectUrl }) => redirectUrl && location.assign(redirectUrl),
  });
  const { tenantId } = form.fields.values;
  const held = useQuery({ ...workspaceQuery(tenantId), enabled: !!tenantId }).data?.tenant.scopes;
  const granted = asked.scopes.filter((scope) => held?.includes(scope));
  return (
    <Form form={form}>
      <Text style={{ overflowWrap: "anywhere" }}>
        An app at <b>{asked.returnsTo}</b> that calls itself{" "}
        <b>
          <bdi>{asked.appName}</bdi>
        </b>{" "}
        asks to act for you. Nobody has checked that name, so go on only if you started this.
      </Text>
      {workspaces.length > 0 ? (
        <NativeSelect
          label="In the workspace"
          data={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
          {...form.field("tenantId")}
        />
      ) : (
        <Notice tone="warn">You have no workspace to connect it to.</Notice>
      )}
      <List aria-label="What it can do" size="sm">
        {granted.map((scope) => (
          <List.Item key={scope}>
            {scope === "LINKS_WRITE" ? "Make, change and delete links, and spend from the wallet" : scopeLabels[scope]}
          </List.Item>
        ))}
      </List>
      {held && granted.length < asked.scopes.length && (
        <Text c="dimmed">It asked for more, which your role here does not allow.</Text>
      )}
      <Group justify="flex-end" gap="xs">
        <Button type="submit" value="deny" variant="default" disabled={form.pending}>
          Cancel
        </Button>
        <Button type="submit" value="allow" loading={form.pending} disabled={granted.length === 0}>
          Allow
        </Button>
      </Group>
    </Form>
  );
}
