import { TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useService } from "@/api/viewer";
import { toDecimal } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { numberReader } from "@/components/numbers";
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
    const read = numberReader(currency);
    const orNull = (name: keyof typeof values, kind: "amount" | "whole") =>
      values[name].trim() ? read[kind](name, values[name]) : null;
    const input = {
      tenantId: tenant.id,
      pricePerLink: orNull("pricePerLink", "amount"),
      pricePerThousand: orNull("pricePerThousand", "amount"),
      ...Object.fromEntries(quotas.map(({ name }) => [name, orNull(name, "whole")])),
    };
    return read.userErrors.length > 0 ? read : (await send(TenantTermsSet, { input })).tenantTermsSet;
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
