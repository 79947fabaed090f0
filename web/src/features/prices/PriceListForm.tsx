import { Button, CloseButton, Group, SimpleGrid, TextInput } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import type { ReactNode } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { toDecimal } from "@/components/amounts";
import { Form, Submit, useActionForm } from "@/components/Form";
import { LeaveGuard } from "@/components/LeaveGuard";
import { MoneyField } from "@/components/Money";
import { numberReader } from "@/components/numbers";
import { Section } from "@/components/Page";
import { type PriceList, useCurrency } from "./list";

const PriceListSet = graphql(
  `mutation PriceListSet($input: PriceListInput!) { priceListSet(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

function valuesOf(list: PriceList, currency: string) {
  const typed = (amount: number): string => toDecimal({ amount, currency });
  return {
    tiers: list.tiers.map((tier) => ({
      key: randomId(),
      after: `${tier.after}`,
      perThousand: typed(tier.perThousand),
    })),
    bonuses: list.bonuses.map((bonus) => ({ key: randomId(), from: typed(bonus.from), percent: `${bonus.percent}` })),
    plans: list.plans.map(({ name, price, links, domains, members }) => ({
      key: randomId(),
      name,
      price: typed(price),
      links: `${links}`,
      domains: `${domains}`,
      members: `${members}`,
    })),
    domains: `${list.domains ?? ""}`,
    members: `${list.members ?? ""}`,
  };
}

async function save(values: ReturnType<typeof valuesOf>, currency: string) {
  const { amount, whole, userErrors } = numberReader(currency);
  const input = {
    tiers: values.tiers.map((tier, i) => ({
      after: whole(`tiers.${i}.after`, tier.after),
      perThousand: amount(`tiers.${i}.perThousand`, tier.perThousand),
    })),
    bonuses: values.bonuses.map((bonus, i) => ({
      from: amount(`bonuses.${i}.from`, bonus.from),
      percent: whole(`bonuses.${i}.percent`, bonus.percent),
    })),
    plans: values.plans.map((plan, i) => ({
      name: plan.name,
      price: amount(`plans.${i}.price`, plan.price),
      links: whole(`plans.${i}.links`, plan.links),
      domains: whole(`plans.${i}.domains`, plan.domains),
      members: whole(`plans.${i}.members`, plan.members),
    })),
    domains: values.domains.trim() ? whole("domains", values.domains) : null,
    members: values.members.trim() ? whole("members", values.members) : null,
  };
  return userErrors.length > 0 ? { userErrors } : (await send(PriceListSet, { input })).priceListSet;
}

export function PriceListForm({ list }: { list: PriceList }) {
  const { currency } = useCurrency();
  const form = useActionForm({
    initialValues: valuesOf(list, currency),
    submit: (values) => save(values, currency),
    onSuccess: (): void => form.fields.resetDirty(),
    done: "Prices saved",
  });
  const { values, insertListItem, removeListItem } = form.fields;
  const money = (label: string, path: string) => <MoneyField label={label} currency={currency} {...form.field(path)} />;
  const whole = (label: string, path: string, more = {}) => (
    <TextInput label={label} inputMode="numeric" {...more} {...form.field(path)} />
  );
  const add = (label: string, path: string, length: number, blank: object) => (
    <Button
      variant="default"
      disabled={length >= 10}
      onClick={() => insertListItem(path, { key: randomId(), ...blank })}
    >
      {label}
    </Button>
  );

  return (
    <Form form={form}>
      {form.fields.isDirty() && <LeaveGuard />}
      <Section
        title="Links"
        description="Each tier prices only the links of a month that fall in it."
        actions={add("Add a tier", "tiers", values.tiers.length, { after: "", perThousand: "" })}
      >
        {values.tiers.map(({ key }, i) => (
          <Item key={key} label={`Tier ${i + 1}`} remove={i > 0 ? () => removeListItem("tiers", i) : undefined}>
            {whole("After so many links", `tiers.${i}.after`, { disabled: i === 0 })}
            {money("Price of a thousand", `tiers.${i}.perThousand`)}
          </Item>
        ))}
      </Section>
      <Section
        title="Plans"
        description="Paid monthly from the wallet. Whoever has a plan keeps it as it was."
        actions={add("Add a plan", "plans", values.plans.length, {
          name: "",
          price: "",
          links: "0",
          domains: "0",
          members: "0",
        })}
      >
        {values.plans.map(({ key }, i) => (
          <Item key={key} label={`Plan ${i + 1}`} remove={() => removeListItem("plans", i)}>
            <TextInput label="Name" {...form.field(`plans.${i}.name`)} />
            {money("Price of a month", `plans.${i}.price`)}
            {whole("Links", `plans.${i}.links`)}
            {whole("Domains", `plans.${i}.domains`)}
            {whole("Members", `plans.${i}.members`)}
          </Item>
        ))}
        <Item label="Without a plan">
          {whole("Domains without a plan", "domains", { placeholder: "No limit" })}
          {whole("Members without a plan", "members", { placeholder: "No limit" })}
        </Item>
      </Section>
      <Section
        title="Top-up bonuses"
        description="A top-up earns the largest that it reaches."
        actions={add("Add a bonus", "bonuses", values.bonuses.length, { from: "", percent: "" })}
      >
        {values.bonuses.map(({ key }, i) => (
          <Item key={key} label={`Bonus ${i + 1}`} remove={() => removeListItem("bonuses", i)}>
            {money("From a top-up of", `bonuses.${i}.from`)}
            {whole("Percent", `bonuses.${i}.percent`)}
          </Item>
        ))}
      </Section>
      <Submit form={form} mr="auto">
        Save prices
      </Submit>
    </Form>
  );
}

function Item({ label, remove, children }: { label: string; remove?: () => void; children: ReactNode }) {
  return (
    <Group role="group" aria-label={label} gap="xs" wrap="nowrap" align="flex-start">
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }} spacing="xs" flex={1}>
        {children}
      </SimpleGrid>
      <CloseButton
        aria-label={`Remove ${label.toLowerCase()}`}
        mt={28}
        onClick={remove}
        style={{ visibility: remove ? undefined : "hidden" }}
      />
    </Group>
  );
}
