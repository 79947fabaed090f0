import { Text } from "@mantine/core";
import { Plus } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { amountHint, formatAmount, parseAmount } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { count } from "@/components/text";
import { refuse } from "@/components/useAction";
import { Prices } from "@/features/prices/list";
import { bonusOn, linksFor } from "@/features/prices/tariff";
import { OutsideLink } from "@/shell/Brand";
import { providerName } from "./providers";
import type { Wallet } from "./wallet";

const WalletTopUp = graphql(
  `
  mutation WalletTopUp($amount: Int64!) {
    walletTopUp(input: { amount: $amount }) { topUp { checkoutUrl } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export function AddFunds({ wallet }: { wallet: Wallet }) {
  const send = useSend();
  const { minimumTopUp, paymentProvider, refundUrl } = useService();
  const { currency } = minimumTopUp;
  const bonuses = useGraphQuery(Prices, {}).data?.priceList.bonuses ?? [];

  async function begin(values: { amount: string }) {
    const amount = parseAmount(values.amount, currency);
    if (amount === undefined) return { topUp: null, ...refuse("amount", amountHint(currency)) };
    return (await send(WalletTopUp, { amount })).walletTopUp;
  }

  function describe(typed: string) {
    const amount = parseAmount(typed, currency);
    if (!amount || amount < minimumTopUp.amount) return `At least ${formatAmount(minimumTopUp)}.`;
    const bonus = bonusOn(bonuses, amount);
    const left = amount + bonus - wallet.debt.amount;
    if (left < 0) return `Leaves ${formatAmount({ amount: -left, currency })} owed.`;
    if (wallet.pricePerLink.amount === 0) return "Pays what is owed.";
    const links = count(linksFor(wallet.tiers, left, wallet.linksThisMonth + wallet.includedLinks), "link");
    const earned = bonus > 0 ? `, with a bonus of ${formatAmount({ amount: bonus, currency })}` : "";
    return `${wallet.debt.amount > 0 ? "Pays what is owed, and buys" : "Buys"} ${links}${earned}.`;
  }

  return (
    <DialogButton label="Add funds" title="Add funds" button={{ variant: "filled", leftSection: <Plus /> }}>
      {(close) => (
        <DialogForm
          initialValues={{ amount: "" }}
          submit={begin}
          onSuccess={({ topUp }) => topUp && location.assign(topUp.checkoutUrl)}
          action="Continue to payment"
          close={close}
        >
          {(form) => (
            <>
              <MoneyField
                label="Amount"
                currency={currency}
                description={describe(form.fields.values.amount)}
                data-autofocus
                {...form.field("amount")}
              />
              <Text c="dimmed">
                You pay on {providerName(paymentProvider ?? "")}’s page, and then come back here.{" "}
                {refundUrl && <OutsideLink href={refundUrl}>Refund policy</OutsideLink>}
              </Text>
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
