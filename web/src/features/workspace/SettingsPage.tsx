import { Box, Text, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Copyable } from "@/components/Copy";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Page, Section } from "@/components/Page";
import { Forfeit } from "@/features/billing/Forfeit";
import { MemberRemove, Members } from "@/features/members/operations";
import { Belonging } from "@/features/organisation/Belonging";
import { OwnStanding } from "@/features/trust/Limits";
import { Branding } from "./Branding";
import { useWorkspace } from "./current";
import { TimeZone } from "./TimeZone";

const TenantUpdate = graphql(
  `
  mutation TenantUpdate($input: TenantNameInput!) { tenantUpdate(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

const TenantDelete = graphql(
  `
  mutation TenantDelete($input: TenantDeleteInput!) { tenantDelete(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

export default function SettingsPage() {
  const { id, can, noun, isOrganisation } = useWorkspace();
  return (
    <Page title="Settings" description={`These apply to the whole ${noun}.`}>
      {can("SETTINGS_WRITE") && <Rename />}
      {can("SETTINGS_WRITE") && !isOrganisation && (
        <>
          <TimeZone />
          <Branding />
        </>
      )}
      <OwnStanding />
      {!isOrganisation && <Belonging />}
      <Section
        title={isOrganisation ? "Organisation ID" : "Workspace ID"}
        description="Quote it when you ask the operator for help, or someone for a transfer."
      >
        <Box maw={400}>
          <Copyable value={id} label={`the ${noun} ID`} />
        </Box>
      </Section>
      <Section
        title={`Leave ${noun}`}
        description="You lose access. The links that you made stay."
        actions={<Leave />}
      />
      {can("OWNERSHIP_WRITE") && (
        <Section
          title={`Delete ${noun}`}
          description={
            isOrganisation
              ? "Its workspaces must first leave it, or be deleted."
              : "Stops every link and erases the workspace for all of its members."
          }
          actions={<Delete />}
        />
      )}
    </Page>
  );
}

function Rename() {
  const send = useSend();
  const { name, isOrganisation } = useWorkspace();
  const noun = isOrganisation ? "Organisation" : "Workspace";
  const form = useActionForm({
    initialValues: { name },
    submit: async (input) => (await send(TenantUpdate, { input })).tenantUpdate,
    done: `${noun} renamed`,
  });
  return (
    <Section title="General">
      <Form form={form}>
        <TextInput label={`${noun} name`} maw={400} {...form.field("name")} />
        <Submit form={form} mr="auto">
          Save
        </Submit>
      </Form>
    </Section>
  );
}

function Leave() {
  const send = useSend();
  const navigate = useNavigate();
  const { name } = useWorkspace();
  async function leave() {
    const self = (await send(Members, {})).tenant.members.find((member) => member.isViewer);
    if (!self) throw new Error("You are not a member here. Staff leave in their organisation’s settings.");
    return (await send(MemberRemove, { id: self.id })).memberRemove;
  }
  return (
    <ConfirmButton
      label="Leave"
      title={`Leave ${name}?`}
      submit={leave}
      onSuccess={() => navigate({ to: "/" })}
      done={`You left ${name}`}
    >
      You will need a new invitation to come back. The API keys that you made are revoked; to keep them, have another
      admin remove you and take them over.
    </ConfirmButton>
  );
}

function Delete() {
  const send = useSend();
  const navigate = useNavigate();
  const { id, name, noun, isOrganisation, can } = useWorkspace();
  return (
    <DialogButton label="Delete" title={`Delete ${name}?`} button={{ c: "var(--mantine-color-error)" }}>
      {(close) => (
        <DialogForm
          initialValues={{ name: "" }}
          submit={async (input) => (await send(TenantDelete, { input })).tenantDelete}
          onSuccess={() => navigate({ to: "/" })}
          done={isOrganisation ? "Organisation deleted" : "Workspace deleted"}
          action={`Delete ${noun}`}
          danger
          close={close}
        >
          {(form) => (
            <>
              <Text>
                {!isOrganisation && "Every link stops working, and its code can never be used again. "}This cannot be
                undone.
              </Text>
              {can("WALLET_READ") && <Forfeit tenantId={id} />}
              <TextInput
                label={`Type the ${noun}’s name to confirm`}
                autoComplete="off"
                data-autofocus
                {...form.field("name")}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
