import { Button, Text, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Notice } from "@/components/Notice";
import { useAction } from "@/components/useAction";
import { useOpenWorkspace } from "@/features/workspace/current";

const SupportViewBegin = graphql(
  `
  mutation SupportViewBegin($tenantId: ID!, $reason: String!) {
    supportViewBegin(tenantId: $tenantId, reason: $reason) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const SupportViewsEnd = graphql(`mutation SupportViewsEnd { supportViewsEnd { userErrors { ...Problem } } }`, [
  Problem,
]);

export function ViewAs({ tenantId, name }: { tenantId: string; name: string }) {
  const open = useOpenWorkspace();
  return (
    <DialogButton label="View as" title={`View ${name} as its members do`}>
      {(close) => (
        <DialogForm
          initialValues={{ reason: "" }}
          submit={async ({ reason }) => (await send(SupportViewBegin, { tenantId, reason })).supportViewBegin}
          onSuccess={() => open({ workspace: { id: tenantId } })}
          action="View"
          close={close}
        >
          {(form) => (
            <>
              <Text>You can read it for half an hour, and change nothing.</Text>
              <TextInput
                label="Reason"
                description="The customer sees it in their audit log."
                data-autofocus
                {...form.field("reason")}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}

export function ViewingNotice({ tenantId, until }: { tenantId: string; until: string }) {
  const navigate = useNavigate();
  const stop = useAction(async () => {
    await navigate({ to: "/operator/tenants/$accountId", params: { accountId: tenantId } });
    return (await send(SupportViewsEnd, {})).supportViewsEnd;
  }, "The view has ended");
  const action = (
    <Button variant="default" size="xs" onClick={() => stop.mutate()}>
      Stop viewing
    </Button>
  );
  return (
    <Notice tone="warn" action={action}>
      You are viewing this for support, read-only, until{" "}
      {new Date(until).toLocaleTimeString(undefined, { timeStyle: "short" })}.
    </Notice>
  );
}
