import { Divider, Group, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { type Amount, amountHint, formatAmount, parseAmount, toDecimal } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { refuse } from "@/components/useAction";

const LowBalanceSet = graphql(
  `mutation LowBalanceSet($amount: Int64!) { lowBalanceSet(input: { amount: $amount }) { userErrors { ...Problem } } }`,
  [Problem],
);

export function LowBalance({ threshold, editable }: { threshold: Amount; editable: boolean }) {
  const send = useSend();
  const { currency } = threshold;
  const isOn = threshold.amount > 0;

  async function save(values: { amount: string }) {
    const amount = parseAmount(values.amount.trim() || "0", currency);
    if (amount === undefined) return refuse("amount", amountHint(currency));
    return (await send(LowBalanceSet, { amount })).lowBalanceSet;
  }

  return (
    <>
      <Divider />
      <Group justify="space-between" gap="sm">
        <Text c="dimmed" flex="1 1 12rem">
          {isOn
            ? `Owners and admins get an email when the balance falls below ${formatAmount(threshold)}.`
            : "Nobody gets an email when the balance runs low."}
        </Text>
        {editable && (
          <DialogButton
            label={isOn ? "Change alert" : "Set an alert"}
            title="Low-balance alert"
            button={{ size: "xs" }}
          >
            {(close) => (
              <DialogForm
                initialValues={{ amount: isOn ? toDecimal(threshold) : "" }}
                submit={save}
                action="Save"
                done="Alert saved"
                close={close}
              >
                {(form) => (
                  <MoneyField
                    label="Send an email below"
                    description="Leave it empty to turn the alert off."
                    currency={currency}
                    data-autofocus
                    {...form.field("amount")}
                  />
                )}
              </DialogForm>
            )}
          </DialogButton>
        )}
      </Group>
    </>
  );
}
