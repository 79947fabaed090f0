import { Divider, List, NumberInput, Text } from "@mantine/core";
import { Check } from "lucide-react";
import { useState } from "react";
import { useService } from "@/api/viewer";
import { Row, Rows } from "@/components/Rows";
import { count } from "@/components/text";
import { providerName } from "@/features/billing/providers";
import { includedIn, useCurrency, usePriceList } from "./list";
import { costOf, linksFor, rateOf } from "./tariff";

/** The price list, as a stranger reads it. */
export function PriceSummary() {
  const { signUpCredit, minimumTopUp, paymentProvider, includedTax } = useService();
  const { tiers, bonuses, plans, domains, members } = usePriceList();
  const { currency, money } = useCurrency();
  const first = rateOf(tiers[0]?.perThousand ?? 0, currency);
  const freeLinks = linksFor(tiers, signUpCredit.amount);
  const allowed = [domains !== null && count(domains, "domain"), members !== null && count(members, "member")].filter(
    Boolean,
  );
  const points = [
    ...tiers
      .slice(1)
      .map(
        ({ after, perThousand }) =>
          `After ${count(after, "link")} in a month, ${rateOf(perThousand, currency).inWords}`,
      ),
    "Clicks are never billed",
    "Your links keep working when your wallet is empty",
    allowed.length > 0 && `Without a plan, a workspace has ${allowed.join(" and ")}`,
    paymentProvider
      ? `Top up from ${money(minimumTopUp.amount)}, through ${providerName(paymentProvider)}`
      : "The operator adds funds to your wallet",
    ...bonuses.map(({ from, percent }) => `${percent}% extra on a top-up of ${money(from)} or more`),
    freeLinks > 0 && `Start with ${money(signUpCredit.amount)} of credit, enough for ${count(freeLinks, "link")}`,
  ].filter((point) => point !== false);

  return (
    <>
      <div>
        <Text fz={32} fw={600} lh={1.3} ta="center">
          {first.price}
        </Text>
        <Text c="dimmed" ta="center">
          {first.unit}
          {includedTax && `, including ${includedTax}`}
        </Text>
      </div>
      <List size="sm" spacing="xs" p={0} center icon={<Check color="var(--good)" display="block" />}>
        {points.map((point) => (
          <List.Item key={point} lh={1.4}>
            {point}
          </List.Item>
        ))}
      </List>
      {plans.length > 0 && (
        <Rows label="Plans">
          {plans.map((plan) => (
            <Row key={plan.name} title={`${plan.name}: ${money(plan.price)} a month`} detail={includedIn(plan)} />
          ))}
        </Rows>
      )}
      <Divider />
      <Calculator />
    </>
  );
}

function Calculator() {
  const { tiers, plans } = usePriceList();
  const { money } = useCurrency();
  const [typed, setTyped] = useState<number | string>(1000);
  const links = Number(typed);
  const plain = costOf(tiers, links);
  const [best] = plans
    .map((plan) => ({ name: plan.name, cost: plan.price + costOf(tiers, links, plan.links) }))
    .filter(({ cost }) => cost < plain)
    .toSorted((a, b) => a.cost - b.cost);
  return (
    <>
      <NumberInput
        label="New links in a month"
        value={typed}
        onChange={setTyped}
        allowDecimal={false}
        allowNegative={false}
        max={1e9}
        clampBehavior="strict"
        thousandSeparator=" "
        hideControls
      />
      <Text role="status">
        They cost <b>{money(plain)}</b>
        {best ? `, or ${money(best.cost)} with the plan ${best.name}.` : "."}
      </Text>
    </>
  );
}
