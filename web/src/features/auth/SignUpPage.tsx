import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useService } from "@/api/viewer";
import { Form, Submit, useActionForm } from "@/components/Form";
import { TextLink } from "@/components/RouterLinks";
import { PublicPage } from "@/shell/PublicPage";
import { EmailField } from "./fields";
import { backToSignIn, MailSent } from "./MailSent";
import { SingleSignOn } from "./SingleSignOn";

const SignUp = graphql(`mutation SignUp($input: EmailInput!) { signUp(input: $input) { userErrors { ...Problem } } }`, [
  Problem,
]);

export default function SignUpPage() {
  const { signUp } = useService();
  const [sentTo, setSentTo] = useState<string>();
  const form = useActionForm({
    initialValues: { email: "" },
    submit: async (input) => (await send(SignUp, { input })).signUp,
    onSuccess: (_, { email }) => setSentTo(email),
  });

  if (signUp !== "OPEN") {
    const why =
      signUp === "INVITE_ONLY"
        ? "Ask an admin of your team’s workspace to invite you."
        : "New accounts cannot be made here.";
    return <PublicPage title="Sign-up is not open" description={why} footer={backToSignIn} />;
  }
  if (sentTo) return <MailSent>We sent a link to {sentTo}. Open it to finish signing up.</MailSent>;
  return (
    <PublicPage
      title="Create your account"
      description="We will email you a link to get started."
      footer={
        <>
          Have an account?{" "}
          <TextLink to="/sign-in" underline="always">
            Sign in
          </TextLink>
        </>
      }
    >
      <Form form={form}>
        <EmailField autoFocus {...form.field("email")} />
        <Submit form={form}>Continue</Submit>
      </Form>
      <SingleSignOn />
    </PublicPage>
  );
}
