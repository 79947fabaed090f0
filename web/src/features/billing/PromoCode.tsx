import { TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";

const PromoCodeRedeem = graphql(
  `mutation PromoCodeRedeem($code: String!) { promoCodeRedeem(code: $code) { userErrors { ...Problem } } }`,
  [Problem],
);

export function PromoCode() {
  const send = useSend();
  return (
    <DialogButton label="Use a code" title="Use a promo code">
      {(close) => (
        <DialogForm
          initialValues={{ code: "" }}
          submit={async (values) => (await send(PromoCodeRedeem, values)).promoCodeRedeem}
          action="Use code"
          done="The code has been added to your balance"
          close={close}
        >
          {(form) => <TextInput label="Code" autoComplete="off" data-autofocus {...form.field("code")} />}
        </DialogForm>
      )}
    </DialogButton>
  );
}
