import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { ButtonLink } from "@/components/RouterLinks";
import { PublicPage } from "@/shell/PublicPage";

const TwoStepResetRefuse = graphql(
  `mutation TwoStepResetRefuse($token: String!) { twoStepResetRefuse(token: $token) { userErrors { ...Problem } } }`,
  [Problem],
);

/** Opening it changes nothing, since mail scanners open every link. */
export default function KeepTwoStepPage() {
  const token = useLocation().hash;
  const [refused, setRefused] = useState(false);
  const form = useActionForm({
    initialValues: {},
    submit: async () => (await send(TwoStepResetRefuse, { token })).twoStepResetRefuse,
    onSuccess: () => setRefused(true),
  });
  return refused ? (
    <PublicPage
      title="Two-step verification stays on"
      description="Whoever asked for the reset may know your password."
    >
      <ButtonLink to="/forgot-password">Choose a new password</ButtonLink>
    </PublicPage>
  ) : (
    <PublicPage
      title="Keep two-step verification?"
      description="Our support was asked to turn it off for your account."
    >
      <Form form={form}>
        <Submit form={form}>Refuse the reset</Submit>
      </Form>
    </PublicPage>
  );
}
