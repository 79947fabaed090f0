import { Anchor } from "@mantine/core";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { Form, Submit, useActionForm } from "@/components/Form";
import { TextLink } from "@/components/RouterLinks";
import { PublicPage } from "@/shell/PublicPage";
import { NewPasswordField } from "./fields";

const PasswordReset = graphql(
  `
  mutation PasswordReset($input: PasswordResetInput!) {
    passwordReset(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const ResetOpen = graphql(`query ResetOpen($token: String!) { passwordResetOpen(token: $token) }`);

export default function ResetPasswordPage() {
  const token = useLocation().hash;
  const [changed, setChanged] = useState(false);
  const { passwordResetOpen } = useSuspenseQuery(graphQuery(ResetOpen, { token })).data;
  const form = useActionForm({
    initialValues: { newPassword: "" },
    submit: async (values) => (await send(PasswordReset, { input: { token, ...values } })).passwordReset,
    onSuccess: () => setChanged(true),
  });

  if (changed) {
    // A full load, since any session that this tab had has ended.
    const signIn = <Anchor href="/sign-in">Sign in</Anchor>;
    return <PublicPage title="Password changed" description="You have been signed out everywhere." footer={signIn} />;
  }
  const again = <TextLink to="/forgot-password">Ask for a new link</TextLink>;
  if (!passwordResetOpen)
    return (
      <PublicPage title="This link no longer works" description="It has expired or has been used." footer={again} />
    );
  return (
    <PublicPage title="Choose a new password" footer={again}>
      <Form form={form}>
        <NewPasswordField autoFocus {...form.field("newPassword")} />
        <Submit form={form}>Change password</Submit>
      </Form>
    </PublicPage>
  );
}
