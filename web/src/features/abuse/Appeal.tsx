import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MessageField } from "./fields";

export const LinkAppeal = graphql(
  `mutation LinkAppeal($input: LinkAppealInput!) { linkAppeal(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

const TenantAppeal = graphql(
  `mutation TenantAppeal($message: String!) { tenantAppeal(message: $message) { userErrors { ...Problem } } }`,
  [Problem],
);

/** A member's appeal against a link's block or, with no link, against the workspace's suspension. */
export function AppealButton({ shortUrl, title }: { shortUrl?: string; title: string }) {
  const send = useSend();
  const { email } = useViewer();
  async function appeal({ message }: { message: string }) {
    if (!shortUrl) return (await send(TenantAppeal, { message })).tenantAppeal;
    return (await send(LinkAppeal, { input: { shortUrl, message, email } })).linkAppeal;
  }
  return (
    <DialogButton label="Appeal" title={title} button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{ message: "" }}
          submit={appeal}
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
