import { Checkbox, NativeSelect, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { DialogForm } from "@/components/Dialog";
import { optionsOf } from "@/components/text";
import { cadences, type Shown } from "./operations";

const DigestCreate = graphql(
  `
  mutation DigestCreate($input: DigestInput!) {
    digestCreate(input: $input) { digest { email confirmed } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export function MailForm({ shown, mayShare, close }: { shown: Shown; mayShare: boolean; close: () => void }) {
  const send = useSend();
  const { email } = useViewer();
  return (
    <DialogForm
      action="Send regularly"
      close={close}
      initialValues={{ email, cadence: "WEEKLY" as keyof typeof cadences, withConversions: false }}
      submit={async (values) => (await send(DigestCreate, { input: { ...shown, ...values } })).digestCreate}
      done={({ digest }) =>
        digest?.confirmed ? `Reports will go to ${digest.email}` : `${digest?.email} has been asked to confirm`
      }
    >
      {(form) => (
        <>
          <TextInput
            type="email"
            label="To"
            description={mayShare && "Someone who is not a member must confirm first."}
            readOnly={!mayShare}
            {...form.field("email")}
          />
          <NativeSelect label="When" data={optionsOf(cadences)} {...form.field("cadence")} />
          <Checkbox label="Include leads, sales and revenue" {...form.field("withConversions", { type: "checkbox" })} />
        </>
      )}
    </DialogForm>
  );
}
