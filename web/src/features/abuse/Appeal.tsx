import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MessageField } from "./fields";

export const LinkAppeal = graphql(
  `mutation LinkAppeal($input: LinkAppealInput!) { linkAppeal(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

/** A member's appeal against a link's block, or against the suspension of its workspace. */
export function AppealButton({ shortUrl, title }: { shortUrl: string; title: string }) {
  const send = useSend();
  const { email } = useViewer();
  return (
    <DialogButton label="Appeal" title={title} button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{ message: "" }}
          submit={async ({ message }) => (await send(LinkAppeal, { input: { shortUrl, message, email } })).linkAppeal}
          action="Send appeal"
          done="Appeal sent"
          close={close}
        >
          {(form) => (
            <MessageField
              label="Why is this a mistake?"
              description={`An analyst reads it, and can reply to ${email}.`}
              data-autofocus
              {...form.field("message")}
            />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
