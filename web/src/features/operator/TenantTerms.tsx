import { TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useService } from "@/api/viewer";
import { amountHint, parseAmount, toDecimal } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { refuse } from "@/components/useAction";
import type { TenantAccount } from "./tenants";

const TenantTermsSet = graphql(
  `mutation TenantTermsSet($input: TenantTermsInput!) { tenantTermsSet(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

const quotas = [
  { name: "linkQuota", label: "Link quota" },
  { name: "domainQuota", label: "Domain quota" },
  { name: "memberQuota", label: "Member quota" },
] as const;

type Quota = (typeof quotas)[number]["name"];

export function TenantTerms({ tenant }: { tenant: TenantAccount }) {
  const { currency } = useService().pricePerLink;
  const { terms } = tenant.wallet;
  const initialValues = {
    pricePerLink: terms.pricePerLink === null ? "" : toDecimal({ amount: terms.pricePerLink, currency }),
    pricePerThousand: terms.pricePerThousand === null ? "" : toDecimal({ amount: terms.pricePerThousand, currency }),
    linkQuota: String(terms.linkQuota ?? ""),
    domainQuota: String(terms.domainQuota ?? ""),
    memberQuota: String(terms.memberQuota ?? ""),
  };

  async function save(values: typeof initialValues) {
    const pricePerLink = values.pricePerLink.trim() ? parseAmount(values.pricePerLink, currency) : null;
    if (pricePerLink === undefined) return refuse("pricePerLink", amountHint(currency));
    const pricePerThousand = values.pricePerThousand.trim() ? parseAmount(values.pricePerThousand, currency) : null;
    if (pricePerThousand === undefined) return refuse("pricePerThousand", amountHint(currency));
    const limits: Partial<Record<Quota, number>> = {};
    for (const { name } of quotas) {
      const text = values[name].trim();
      if (!/^\d{0,15}$/.test(text)) return refuse(name, "Enter a whole number, or nothing for no limit.");
      if (text) limits[name] = Number(text);
    }
    return (await send(TenantTermsSet, { input: { tenantId: tenant.id, pricePerLink, pricePerThousand, ...limits } }))
      .tenantTermsSet;
  }

  return (
    <DialogButton label="Price and quotas" title={`Price and quotas for ${tenant.name}`}>
      {(close) => (
        <DialogForm
          initialValues={initialValues}
          submit={save}
          action="Save"
          done="Price and quotas saved"
          close={close}
        >
          {(form) => (
            <>
              <MoneyField
                label="Price of a link"
                description="Leave both empty for the price list. With 0, links are free."
                currency={currency}
                data-autofocus
                {...form.field("pricePerLink")}
              />
              <MoneyField label="Or of a thousand links" currency={currency} {...form.field("pricePerThousand")} />
              {quotas.map(({ name, label }) => (
                <TextInput key={name} label={label} placeholder="No limit" inputMode="numeric" {...form.field(name)} />
              ))}
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
