import { NativeSelect } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { StandingSection } from "@/features/trust/StandingSection";
import { StandingFields } from "@/features/trust/standing";

const TenantStanding = graphql(
  `query TenantStanding($id: String!) { tenants(first: 30, search: $id) { nodes { id standing { ...StandingFields } } } }`,
  [StandingFields],
);

const TenantTrustSet = graphql(
  `
  mutation TenantTrustSet($tenantId: ID!, $trusted: Boolean) {
    tenantTrustSet(tenantId: $tenantId, trusted: $trusted) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const choices = [
  { value: "", label: "Go by its age and payments" },
  { value: "GRANTED", label: "Trusted" },
  { value: "WITHDRAWN", label: "Not trusted" },
];

export function TenantTrust({ tenantId, name }: { tenantId: string; name: string }) {
  const found = useGraphQuery(TenantStanding, { id: tenantId }).data?.tenants.nodes;
  const standing = found?.find(({ id }) => id === tenantId)?.standing;
  if (!standing) return null;

  async function save({ basis }: { basis: string }) {
    return (await send(TenantTrustSet, { tenantId, trusted: basis ? basis === "GRANTED" : null })).tenantTrustSet;
  }
  const button = (
    <DialogButton label="Set trust" title={`Trust in ${name}`}>
      {(close) => (
        <DialogForm
          initialValues={{ basis: choices.find(({ value }) => value === standing.basis)?.value ?? "" }}
          submit={save}
          action="Save"
          done="Trust saved"
          close={close}
        >
          {(form) => <NativeSelect label="Trust" data={choices} data-autofocus {...form.field("basis")} />}
        </DialogForm>
      )}
    </DialogButton>
  );
  return <StandingSection standing={standing} actions={button} />;
}
