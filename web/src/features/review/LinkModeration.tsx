import { send } from "@/api/client";
import { type BlockReason, graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { ReasonField, ShortUrlField } from "@/features/abuse/fields";
import { NoteField } from "./parts";

const LinkBlock = graphql(
  `mutation LinkBlock($input: LinkBlockInput!) { linkBlock(input: $input) { summary userErrors { ...Problem } } }`,
  [Problem],
);

const LinkReinstate = graphql(
  `mutation LinkReinstate($input: LinkReinstateInput!) { linkReinstate(input: $input) { summary userErrors { ...Problem } } }`,
  [Problem],
);

/** Blocks a link that has no case. */
export function BlockLink() {
  return (
    <DialogButton label="Block a link" title="Block a link">
      {(close) => (
        <DialogForm
          initialValues={{ shortUrl: "", reason: "PHISHING" as BlockReason, note: "" }}
          submit={async (input) => (await send(LinkBlock, { input })).linkBlock}
          action="Block"
          done={({ summary }) => summary}
          danger
          close={close}
        >
          {(form) => (
            <>
              <ShortUrlField data-autofocus {...form.field("shortUrl")} />
              <ReasonField description="Visitors are told." {...form.field("reason")} />
              <NoteField {...form.field("note")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}

export function ReinstateLink() {
  return (
    <DialogButton label="Reinstate a link" title="Reinstate a link">
      {(close) => (
        <DialogForm
          initialValues={{ shortUrl: "", note: "" }}
          submit={async (input) => (await send(LinkReinstate, { input })).linkReinstate}
          action="Reinstate"
          done={({ summary }) => summary}
          close={close}
        >
          {(form) => (
            <>
              <ShortUrlField data-autofocus {...form.field("shortUrl")} />
              <NoteField {...form.field("note")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
