import { type ButtonProps, Text } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { NoteField } from "./parts";

const TenantSuspend = graphql(
  `mutation TenantSuspend($input: TenantModerationInput!) { tenantSuspend(input: $input) { summary userErrors { ...Problem } } }`,
  [Problem],
);

const TenantReinstate = graphql(
  `
  mutation TenantReinstate($input: TenantModerationInput!) {
    tenantReinstate(input: $input) { summary userErrors { ...Problem } }
  }
`,
  [Problem],
);

type Props = { tenant: { id: string; name: string; suspended: boolean }; button?: ButtonProps };

export function Suspension({ tenant: { id, name, suspended }, button }: Props) {
  const label = suspended ? "Lift suspension" : "Suspend";

  async function change({ note }: { note: string }) {
    const input = { tenantId: id, note: note.trim() || null };
    return suspended
      ? (await send(TenantReinstate, { input })).tenantReinstate
      : (await send(TenantSuspend, { input })).tenantSuspend;
  }

  return (
    <DialogButton
      label={label}
      title={suspended ? `Lift the suspension of ${name}?` : `Suspend ${name}?`}
      button={button}
    >
      {(close) => (
        <DialogForm
          initialValues={{ note: "" }}
          submit={change}
          action={label}
          danger={!suspended}
          done={({ summary }) => summary}
          close={close}
        >
          {(form) => (
            <>
              <Text>
                {suspended
                  ? "Its links will redirect again, and its members can make changes."
                  : "All its links will stop redirecting, and its members can change nothing."}
              </Text>
              <NoteField data-autofocus {...form.field("note")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
