import { TextInput } from "@mantine/core";
import { Fingerprint } from "lucide-react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { refuse } from "@/components/useAction";
import { CurrentPasswordField } from "@/features/auth/fields";
import { answer, hasPasskeys } from "@/features/auth/passkeys";

const OwnPasskeys = graphql(`query Passkeys { viewer { passkeys { id name lastUsedAt } } }`);
const PasskeyBegin = graphql(
  `
  mutation PasskeyBegin($input: PasswordInput!) {
    passkeyBegin(input: $input) { options token userErrors { ...Problem } }
  }
`,
  [Problem],
);
const PasskeyAdd = graphql(
  `
  mutation PasskeyAdd($input: PasskeyAnswer!, $name: String!) {
    passkeyAdd(input: $input, name: $name) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const PasskeyRemove = graphql(
  `mutation PasskeyRemove($id: ID!) { passkeyRemove(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

async function add({ name, password }: { name: string; password: string }) {
  if (!name.trim()) return refuse("name", "Give it a name.");
  const { passkeyBegin } = await send(PasskeyBegin, { input: { password } });
  if (passkeyBegin.userErrors.length > 0) return passkeyBegin;
  return (await send(PasskeyAdd, { name, input: await answer("create", passkeyBegin) })).passkeyAdd;
}

export function Passkeys() {
  const { hasPassword } = useViewer();
  const query = useGraphQuery(OwnPasskeys, {});
  const button = hasPasskeys && (
    <DialogButton label="Add a passkey" title="Add a passkey">
      {(close) => (
        <DialogForm
          initialValues={{ name: "", password: "" }}
          submit={add}
          action="Continue"
          done="Passkey added"
          close={close}
        >
          {(form) => (
            <>
              <TextInput
                label="Name"
                placeholder="Work laptop"
                maxLength={100}
                data-autofocus
                {...form.field("name")}
              />
              {hasPassword && <CurrentPasswordField {...form.field("password")} />}
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
  return (
    <Section
      title="Passkeys"
      description="Sign in with your device’s own lock. It counts as two steps."
      actions={button}
    >
      <QueryState query={query} loading={null}>
        {({ viewer }) =>
          !!viewer?.passkeys.length && (
            <Rows label="Passkeys">
              {viewer.passkeys.map(({ id, name, lastUsedAt }) => (
                <Row
                  key={id}
                  icon={<Fingerprint />}
                  title={name}
                  detail={
                    lastUsedAt ? (
                      <>
                        Last used <Time value={lastUsedAt} />
                      </>
                    ) : (
                      "Not used yet"
                    )
                  }
                >
                  <ConfirmButton
                    label="Remove"
                    title={`Remove ${name}?`}
                    button={{ size: "xs" }}
                    submit={async () => (await send(PasskeyRemove, { id })).passkeyRemove}
                    done="Passkey removed"
                  >
                    It no longer signs you in, and your other sessions that began with a passkey end.
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Section>
  );
}
