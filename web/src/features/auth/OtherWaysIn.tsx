import { Button, Group } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { refuse, useAction } from "@/components/useAction";
import { EmailField } from "./fields";
import { answer, hasPasskeys } from "./passkeys";
import { useEnter } from "./session";

const SignInPasskeyBegin = graphql(
  `mutation SignInPasskeyBegin { signInPasskeyBegin { options token userErrors { ...Problem } } }`,
  [Problem],
);
const SignInPasskey = graphql(
  `
  mutation SignInPasskey($input: PasskeyAnswer!) {
    signInPasskey(input: $input) { accessToken userErrors { ...Problem } }
  }
`,
  [Problem],
);

/** A passkey, or the provider of the person's organisation. */
export function OtherWaysIn({ next = "/" }: { next?: string }) {
  const enter = useEnter(next);
  const withPasskey = useAction(async () => {
    const { signInPasskeyBegin: ceremony } = await send(SignInPasskeyBegin, {});
    if (ceremony.userErrors.length > 0) return ceremony;
    const { signInPasskey } = await send(SignInPasskey, { input: await answer("get", ceremony) });
    await enter(signInPasskey);
    return signInPasskey;
  }, "Signed in");

  async function goToProvider({ email }: { email: string }) {
    if (!/.@./.test(email)) return refuse("email", "Enter your work address.");
    location.assign(`/auth/sso?${new URLSearchParams({ email: email.trim(), next })}`);
    return { userErrors: [] };
  }

  return (
    <Group gap="xs" grow>
      {hasPasskeys && (
        <Button variant="default" px="xs" loading={withPasskey.isPending} onClick={() => withPasskey.mutate()}>
          Use a passkey
        </Button>
      )}
      <DialogButton label="Company account" title="Sign in through your company" button={{ px: "xs" }}>
        {(close) => (
          <DialogForm initialValues={{ email: "" }} submit={goToProvider} action="Continue" close={close}>
            {(form) => <EmailField label="Work email" data-autofocus {...form.field("email")} />}
          </DialogForm>
        )}
      </DialogButton>
    </Group>
  );
}
