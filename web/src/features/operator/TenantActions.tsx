import { TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { amountHint, parseAmount } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { refuse } from "@/components/useAction";
import { useIdempotencyKey } from "@/components/useIdempotencyKey";
import type { TenantAccount } from "./tenants";

const WalletCredit = graphql(
  `mutation WalletCredit($input: WalletCreditInput!) { walletCredit(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

export function Credit({ tenant }: { tenant: TenantAccount }) {
  const { currency } = tenant.wallet.balance;
  const attempt = useIdempotencyKey();

  async function credit({ note, ...values }: { amount: string; note: string }) {
    const amount = parseAmount(values.amount, currency);
    if (amount === undefined) return refuse("amount", amountHint(currency));
    const input = { tenantId: tenant.id, amount, note };
    const { walletCredit } = await send(WalletCredit, { input: { ...input, idempotencyKey: attempt.keyFor(input) } });
    attempt.forget();
    return walletCredit;
  }

  return (
    <DialogButton
      label="Add credit"
      title={`Credit ${tenant.name}`}
      button={{ variant: "filled", leftSection: <Plus /> }}
    >
      {(close) => (
        <DialogForm
          initialValues={{ amount: "", note: "" }}
          submit={credit}
          action="Add credit"
          done="Credit added"
          close={close}
        >
          {(form) => (
            <>
              <MoneyField label="Amount" currency={currency} data-autofocus {...form.field("amount")} />
              <TextInput label="Note" description="Why. The tenant sees it in its statement." {...form.field("note")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
