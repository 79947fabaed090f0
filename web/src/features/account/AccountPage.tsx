import { TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { leaveSession } from "@/api/session";
import { useViewer } from "@/api/viewer";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { CurrentPasswordField, NewPasswordField } from "@/features/auth/fields";
import { Forfeit } from "@/features/billing/Forfeit";
import { Passkeys } from "./Passkeys";
import { PasswordGate } from "./PasswordGate";
import { TwoStep } from "./TwoStep";

const AccountUpdate = graphql(
  `
  mutation AccountUpdate($input: AccountUpdateInput!) { accountUpdate(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

const PasswordChange = graphql(
  `
  mutation PasswordChange($input: PasswordChangeInput!) { passwordChange(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

const SignOutEverywhere = graphql(`mutation SignOutEverywhere { signOutEverywhere { userErrors { ...Problem } } }`, [
  Problem,
]);

const AccountDelete = graphql(
  `
  mutation AccountDelete($input: PasswordInput!) { accountDelete(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

export default function AccountPage() {
  const { email, throughCompany } = useViewer();
  if (throughCompany) {
    return (
      <Page title="Account" description={email}>
        <Notice tone="plain">
          You signed in through your organisation, which opens its workspaces alone. To change your account, sign in
          with a password or a passkey.
        </Notice>
      </Page>
    );
  }
  return (
    <Page title="Account" description={email}>
      <Profile />
      <Password />
      <Passkeys />
      <TwoStep />
      <Sessions />
      <Deletion />
    </Page>
  );
}

function Profile() {
  const form = useActionForm({
    initialValues: { name: useViewer().name },
    submit: async (input) => (await send(AccountUpdate, { input })).accountUpdate,
    done: "Name saved",
  });
  return (
    <Section title="Profile">
      <Form form={form}>
        <TextInput label="Your name" autoComplete="name" maw={400} {...form.field("name")} />
        <Submit form={form} mr="auto">
          Save
        </Submit>
      </Form>
    </Section>
  );
}

function Password() {
  const { hasPassword } = useViewer();
  const label = hasPassword ? "Change password" : "Set a password";
  const button = (
    <DialogButton label={label} title={label}>
      {(close) => (
        <DialogForm
          initialValues={{ password: "", newPassword: "" }}
          submit={async (input) => (await send(PasswordChange, { input })).passwordChange}
          action="Save password"
          done="Password saved"
          close={close}
        >
          {(form) => (
            <>
              {hasPassword && (
                <CurrentPasswordField label="Current password" data-autofocus {...form.field("password")} />
              )}
              <NewPasswordField data-autofocus {...form.field("newPassword")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
  const description = hasPassword
    ? "Changing it signs you out on other devices."
    : "You sign in with single sign-on, and have no password.";
  return <Section title="Password" description={description} actions={button} />;
}

function Sessions() {
  const button = (
    <ConfirmButton
      label="Sign out everywhere"
      title="Sign out everywhere?"
      submit={async () => (await send(SignOutEverywhere, {})).signOutEverywhere}
      onSuccess={() => leaveSession()}
    >
      You will be signed out on every device, this one included. API keys keep working.
    </ConfirmButton>
  );
  return (
    <Section title="Sessions" description="Lost a device, or stayed signed in on someone else’s?" actions={button} />
  );
}

function Deletion() {
  const { workspaces, organisations } = useViewer();
  const withMoney = [...organisations, ...workspaces.filter(({ organisationId }) => !organisationId)];
  const owned = withMoney.filter(({ role }) => role === "OWNER");
  const button = (
    <DialogButton label="Delete" title="Delete your account?" button={{ c: "var(--mantine-color-error)" }}>
      {(close) => (
        <PasswordGate
          submit={async (input) => (await send(AccountDelete, { input })).accountDelete}
          onSuccess={() => leaveSession()}
          notices={owned.map(({ id }) => <Forfeit key={id} tenantId={id} onlyIfAlone />)}
          action="Delete account"
          danger
          close={close}
        >
          Each workspace in which you are the only member is deleted too, and its links stop working. This cannot be
          undone.
        </PasswordGate>
      )}
    </DialogButton>
  );
  return <Section title="Delete account" description="Erases your name, address and memberships." actions={button} />;
}
