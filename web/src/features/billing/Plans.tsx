import { Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { includedIn, type Plan, useCurrency } from "@/features/prices/list";

const PlanChoices = graphql(`
  query PlanChoices {
    priceList { plans { name price links domains members } }
    tenant { subscription { plan { name price links domains members } endsAt ending unused { amount } } }
  }
`);
const PlanChoose = graphql(
  `
  mutation PlanChoose($name: String!, $price: Int64!) {
    planChoose(name: $name, price: $price) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const PlanCancel = graphql(`mutation PlanCancel { planCancel { userErrors { ...Problem } } }`, [Problem]);

export function Plans({ editable }: { editable: boolean }) {
  const send = useSend();
  const { money } = useCurrency();
  const query = useGraphQuery(PlanChoices, {});
  return (
    <QueryState query={query} loading={null}>
      {({ priceList, tenant: { subscription: current } }) => {
        const others = priceList.plans.filter(
          ({ name, price }) => name !== current?.plan.name || price !== current.plan.price,
        );
        if (!current && others.length === 0) return null;
        const titleOf = ({ name, price }: Plan) => `${name}: ${money(price)} a month`;
        const day = current && new Date(current.endsAt).toLocaleDateString(undefined, { dateStyle: "medium" });
        const overdue = current && new Date(current.endsAt) <= new Date();
        const back = current?.unused.amount
          ? `, and ${money(current.unused.amount)} comes back for what is unused of ${current.plan.name}`
          : "";
        return (
          <Section
            title="Plan"
            description={current ? "Links beyond those included cost the usual price." : "You pay as you go."}
          >
            <Rows label="Plans">
              {current && (
                <Row title={titleOf(current.plan)} detail={includedIn(current.plan)}>
                  <Status tone={current.ending || overdue ? "warn" : "good"}>
                    {overdue ? "Waiting for funds" : `${current.ending ? "Ends" : "Renews"} ${day}`}
                  </Status>
                  {editable && current.ending && !overdue && (
                    <Choose label="Keep" plan={current.plan} text={`It renews on ${day}. Nothing is charged now.`} />
                  )}
                  {editable && !current.ending && (
                    <ConfirmButton
                      label="End plan"
                      title={`End ${current.plan.name}?`}
                      button={{ size: "xs" }}
                      submit={async () => (await send(PlanCancel, {})).planCancel}
                    >
                      It lasts until {day}, and then you pay as you go. Your links, domains and members stay.
                    </ConfirmButton>
                  )}
                </Row>
              )}
              {others.map((plan) => (
                <Row key={plan.name} title={titleOf(plan)} detail={includedIn(plan)}>
                  {editable && (
                    <Choose
                      label="Choose"
                      plan={plan}
                      text={`Your wallet pays ${money(plan.price)} now and each month${back}.`}
                    />
                  )}
                </Row>
              ))}
            </Rows>
          </Section>
        );
      }}
    </QueryState>
  );
}

function Choose({ label, plan: { name, price }, text }: { label: string; plan: Plan; text: string }) {
  const send = useSend();
  return (
    <DialogButton label={label} title={`${label} ${name}?`} button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{}}
          submit={async () => (await send(PlanChoose, { name, price })).planChoose}
          action={label}
          done={`You are on ${name}`}
          close={close}
        >
          {() => <Text>{text}</Text>}
        </DialogForm>
      )}
    </DialogButton>
  );
}
