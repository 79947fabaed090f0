import { Checkbox, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { toDecimal } from "@/components/amounts";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { numberReader } from "@/components/numbers";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import type { Payload } from "@/components/useAction";
import { useCurrency } from "@/features/prices/list";

const CurrentRule = graphql(`
  query AutoTopUp { tenant { autoTopUp { below amount monthlyCeiling chargedThisMonth card paused } } }
`);
const AutoTopUpBegin = graphql(
  `
  mutation AutoTopUpBegin($input: AutoTopUpInput!) {
    autoTopUpBegin(input: $input) { topUp { checkoutUrl } userErrors { ...Problem } }
  }
`,
  [Problem],
);
const AutoTopUpChange = graphql(
  `
  mutation AutoTopUpChange($input: AutoTopUpInput!) {
    autoTopUpChange(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const AutoTopUpStop = graphql(`mutation AutoTopUpStop { autoTopUpStop { userErrors { ...Problem } } }`, [Problem]);

type Rule = ResultOf<typeof CurrentRule>["tenant"]["autoTopUp"];

export function AutoTopUp({ editable }: { editable: boolean }) {
  const send = useSend();
  const { money } = useCurrency();
  const query = useGraphQuery(CurrentRule, {});
  return (
    <QueryState query={query} loading={null}>
      {({ tenant: { autoTopUp: rule } }) => {
        const actions = (
          <>
            {rule?.card && <RuleButton label={rule.paused ? "Resume" : "Change"} rule={rule} />}
            <RuleButton label={rule?.card ? "Use another card" : "Set up"} rule={rule} withNewCard />
            {rule && (
              <ConfirmButton
                label="Turn off"
                title="Turn off automatic top-up?"
                submit={async () => (await send(AutoTopUpStop, {})).autoTopUpStop}
              >
                The card is forgotten. A charge that has already begun is finished.
              </ConfirmButton>
            )}
          </>
        );
        const description = rule
          ? `${money(rule.amount)} from ${rule.card || "your card"}, when the balance is under ${money(rule.below)}.`
          : "Charge a saved card when the balance runs low.";
        return (
          <Section title="Automatic top-up" description={description} actions={editable && actions}>
            {rule?.paused && <Notice tone="warn">It is paused. {rule.paused}</Notice>}
            {rule && !rule.card && !rule.paused && <Text>It begins once the first payment has saved your card.</Text>}
            {rule?.card && (
              <Text c="dimmed">
                {money(rule.chargedThisMonth)} of at most {money(rule.monthlyCeiling)} has been charged this month.
                {rule.chargedThisMonth + rule.amount > rule.monthlyCeiling &&
                  " The next top-up must wait for the next month."}
              </Text>
            )}
          </Section>
        );
      }}
    </QueryState>
  );
}

function RuleButton({ label, rule, withNewCard }: { label: string; rule: Rule; withNewCard?: boolean }) {
  const send = useSend();
  const { currency } = useCurrency();
  const typed = (amount?: number): string => (amount ? toDecimal({ amount, currency }) : "");
  const initialValues = {
    below: typed(rule?.below),
    amount: typed(rule?.amount),
    monthlyCeiling: typed(rule?.monthlyCeiling),
    consent: false,
  };

  async function save(values: typeof initialValues): Promise<Payload & { topUp?: { checkoutUrl: string } | null }> {
    const { amount, userErrors } = numberReader(currency);
    const input = {
      below: amount("below", values.below),
      amount: amount("amount", values.amount),
      monthlyCeiling: amount("monthlyCeiling", values.monthlyCeiling),
      consent: values.consent,
    };
    if (userErrors.length > 0) return { userErrors };
    return withNewCard
      ? (await send(AutoTopUpBegin, { input })).autoTopUpBegin
      : (await send(AutoTopUpChange, { input })).autoTopUpChange;
  }

  return (
    <DialogButton label={label} title="Automatic top-up">
      {(close) => (
        <DialogForm
          initialValues={initialValues}
          submit={save}
          onSuccess={({ topUp }) => (topUp ? location.assign(topUp.checkoutUrl) : close())}
          action={withNewCard ? "Continue to payment" : "Save"}
          close={close}
        >
          {(form) => (
            <>
              <MoneyField
                label="When the balance is under"
                currency={currency}
                data-autofocus
                {...form.field("below")}
              />
              <MoneyField
                label="Add"
                description={withNewCard && "You pay this once now, which saves your card."}
                currency={currency}
                {...form.field("amount")}
              />
              <MoneyField label="Most in a month" currency={currency} {...form.field("monthlyCeiling")} />
              <Checkbox
                label="I agree to these charges"
                description="My card may be charged without me, also when the balance cannot pay for my plan, until I turn this off."
                {...form.field("consent", { type: "checkbox" })}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
