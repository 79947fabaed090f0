import { Anchor } from "@mantine/core";
import { useLocation, useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useService } from "@/api/viewer";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { TextLink } from "@/components/RouterLinks";
import { PublicPage } from "@/shell/PublicPage";
import { CodeField, CurrentPasswordField, EmailField } from "./fields";
import { OtherWaysIn } from "./OtherWaysIn";
import { SingleSignOn } from "./SingleSignOn";
import { useEnter } from "./session";

const SignIn = graphql(
  `
  mutation SignIn($input: SignInInput!) {
    signIn(input: $input) { accessToken secondFactorToken userErrors { ...Problem } }
  }
`,
  [Problem],
);

const SignInSecondFactor = graphql(
  `
  mutation SignInSecondFactor($input: SecondFactorInput!) {
    signInSecondFactor(input: $input) { accessToken userErrors { ...Problem } }
  }
`,
  [Problem],
);

const singleSignOnErrors = new Map([
  ["sso_failed", "Single sign-on did not finish. Try again."],
  ["sso_unverified", "Your provider has not verified your email address."],
  ["sso_unknown", "No organisation has a provider for that address."],
  ["sso_no_place", "You have no place in that organisation. Ask one of its admins."],
  ["sign_up_closed", "You have no account here, and sign-up is not open."],
]);

export default function SignInPage() {
  const { next } = useSearch({ from: "/sign-in" });
  const fragment = new URLSearchParams(useLocation().hash);
  const [challenge, setChallenge] = useState(fragment.get("challenge"));
  const singleSignOnError = singleSignOnErrors.get(fragment.get("error") ?? "");
  const { name, signUp } = useService();
  const enter = useEnter(next);
  const form = useActionForm({
    initialValues: { email: "", password: "" },
    submit: async (input) => (await send(SignIn, { input })).signIn,
    onSuccess: (result) => (result.secondFactorToken ? setChallenge(result.secondFactorToken) : enter(result)),
  });

  if (challenge) return <SecondFactor token={challenge} next={next} onBack={() => setChallenge(null)} />;
  return (
    <PublicPage
      title={`Sign in to ${name}`}
      footer={
        signUp === "OPEN" && (
          <>
            New here?{" "}
            <TextLink to="/sign-up" underline="always">
              Create an account
            </TextLink>
          </>
        )
      }
    >
      {singleSignOnError && <Notice tone="bad">{singleSignOnError}</Notice>}
      <Form form={form}>
        <EmailField autoFocus autoComplete="username" {...form.field("email")} />
        <CurrentPasswordField {...form.field("password")} />
        <Submit form={form}>Sign in</Submit>
        <TextLink to="/forgot-password" mx="auto">
          Forgot your password?
        </TextLink>
      </Form>
      <OtherWaysIn next={next} />
      <SingleSignOn next={next} />
    </PublicPage>
  );
}

function SecondFactor({ token, next, onBack }: { token: string; next?: string; onBack: () => void }) {
  const enter = useEnter(next);
  const form = useActionForm({
    initialValues: { code: "" },
    submit: async ({ code }) =>
      (await send(SignInSecondFactor, { input: { token, code: code.trim() } })).signInSecondFactor,
    onSuccess: (result) => enter(result),
  });
  return (
    <PublicPage
      title="Two-step verification"
      description="Enter the six digits from your authenticator app, or a recovery code."
      footer={
        <Anchor component="button" onClick={onBack}>
          Back to sign-in
        </Anchor>
      }
    >
      <Form form={form}>
        <CodeField autoFocus {...form.field("code")} />
        <Submit form={form}>Verify</Submit>
      </Form>
    </PublicPage>
  );
}
