import { Button, Checkbox, Text, TextInput } from "@mantine/core";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { accessToken } from "@/api/session";
import { useService, useViewer } from "@/api/viewer";
import { Form, Submit, useActionForm } from "@/components/Form";
import { ButtonLink } from "@/components/RouterLinks";
import { roles } from "@/features/members/roles";
import { useOpenWorkspace } from "@/features/workspace/current";
import { adoptBrowserZone } from "@/features/workspace/TimeZone";
import { PublicPage } from "@/shell/PublicPage";
import { EmailField, NewPasswordField } from "./fields";
import { backToSignIn } from "./MailSent";
import { Policies } from "./Policies";
import { SingleSignOn } from "./SingleSignOn";
import { useEnter, useSignOut } from "./session";

const SignUpToken = graphql(`
  query SignUpToken($token: String!) { signUpToken(token: $token) { email workspaceName role hasAccount } }
`);

const SignUpComplete = graphql(
  `
  mutation SignUpComplete($input: SignUpCompleteInput!) {
    signUpComplete(input: $input) { accessToken userErrors { ...Problem } }
  }
`,
  [Problem],
);

const InvitationAccept = graphql(
  `
  mutation InvitationAccept($token: String!) {
    invitationAccept(input: { token: $token }) { workspace { id } userErrors { ...Problem } }
  }
`,
  [Problem],
);

type Offer = NonNullable<ResultOf<typeof SignUpToken>["signUpToken"]>;

/** Where both a sign-up's and an invitation's mailed links lead. */
export default function JoinPage() {
  // Kept, since the address changes a moment before this page gives way to the next.
  const address = useLocation();
  const [{ pathname, hash: token, href: here }, keep] = useState(address);
  if (address.pathname === pathname && address.hash !== token) keep(address);
  const { offer, signedIn } = useSuspenseQuery({
    queryKey: ["offer", token],
    queryFn: async () => ({
      offer: (await send(SignUpToken, { token })).signUpToken,
      signedIn: !!(await accessToken()),
    }),
    staleTime: "static",
  }).data;

  if (!offer) {
    return (
      <PublicPage
        title="This link no longer works"
        description="It has expired or has been used. Ask for a new one."
        footer={backToSignIn}
      />
    );
  }
  return (
    <PublicPage
      title={offer.workspaceName ? `Join ${offer.workspaceName}` : "Finish signing up"}
      description={offer.role && `You are invited with the role ${roles[offer.role].label}.`}
    >
      {!offer.hasAccount ? (
        <>
          <NewAccount token={token} offer={offer} />
          {offer.role && <SingleSignOn next={here} />}
        </>
      ) : signedIn && offer.role ? (
        <Accept token={token} offer={offer} here={here} />
      ) : (
        <>
          <Text>{offer.email} already has an account.</Text>
          <ButtonLink to="/sign-in" search={offer.role ? { next: here } : {}}>
            Sign in to continue
          </ButtonLink>
          <SingleSignOn next={offer.role ? here : "/"} />
        </>
      )}
    </PublicPage>
  );
}

function NewAccount({ token, offer }: { token: string; offer: Offer }) {
  const enter = useEnter();
  const { termsUrl } = useService();
  const form = useActionForm({
    initialValues: { name: "", password: "", workspaceName: "", acceptTerms: false },
    submit: async (values) => {
      const input = { ...values, token, workspaceName: values.workspaceName.trim() || null };
      return (await send(SignUpComplete, { input })).signUpComplete;
    },
    onSuccess: async (result) => {
      await enter(result);
      if (!offer.role) await adoptBrowserZone();
    },
  });
  return (
    <Form form={form}>
      <EmailField value={offer.email} readOnly variant="filled" autoComplete="username" />
      <TextInput label="Your name" autoComplete="name" autoFocus {...form.field("name")} />
      <NewPasswordField label="Password" {...form.field("password")} />
      {!offer.role && (
        <TextInput label="Workspace name" placeholder="Your company or team" {...form.field("workspaceName")} />
      )}
      {termsUrl && (
        <Checkbox
          radius="sm"
          label={
            <>
              I accept <Policies />
            </>
          }
          {...form.field("acceptTerms", { type: "checkbox" })}
        />
      )}
      <Submit form={form}>Create account</Submit>
    </Form>
  );
}

function Accept({ token, offer, here }: { token: string; offer: Offer; here: string }) {
  const { email } = useViewer();
  const open = useOpenWorkspace();
  const signOut = useSignOut(here);
  const form = useActionForm({
    initialValues: {},
    submit: async () => (await send(InvitationAccept, { token })).invitationAccept,
    onSuccess: (result) => open(result),
  });
  if (email !== offer.email) {
    return (
      <>
        <Text>
          This invitation is for {offer.email}, and you are signed in as {email}.
        </Text>
        <Button variant="default" loading={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      </>
    );
  }
  return (
    <Form form={form}>
      <Text>You are signed in as {email}.</Text>
      <Submit form={form}>Accept invitation</Submit>
    </Form>
  );
}
