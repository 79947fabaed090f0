import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { PublicPage } from "@/shell/PublicPage";
import { EmailField } from "./fields";
import { backToSignIn, MailSent } from "./MailSent";

const PasswordResetRequest = graphql(
  `
  mutation PasswordResetRequest($input: EmailInput!) {
    passwordResetRequest(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export default function ForgotPasswordPage() {
  const [sentTo, setSentTo] = useState<string>();
  const form = useActionForm({
    initialValues: { email: "" },
    submit: async (input) => (await send(PasswordResetRequest, { input })).passwordResetRequest,
    onSuccess: (_, { email }) => setSentTo(email),
  });

  if (sentTo) return <MailSent>If {sentTo} has an account, a link is on its way. It works for an hour.</MailSent>;
  return (
    <PublicPage
      title="Reset your password"
      description="We will email you a link to choose a new one."
      footer={backToSignIn}
    >
      <Form form={form}>
        <EmailField autoFocus {...form.field("email")} />
        <Submit form={form}>Send link</Submit>
      </Form>
    </PublicPage>
  );
}
