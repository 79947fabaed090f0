import { NativeSelect, Text, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { count } from "@/components/text";
import type { Selection } from "@/features/links/list/selection";
import { useWorkspace } from "@/features/workspace/current";

const OwnDomains = graphql(`query DomainsToOffer { domains { id displayName verified shared } }`);
const TransferOffer = graphql(
  `
  mutation TransferOffer($input: TransferOfferInput!) {
    transferOffer(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export function OfferLinks({ selection }: { selection: Selection }) {
  return (
    <DialogButton label="Transfer" title={`Transfer ${count(selection.count, "link")}`} button={{ size: "xs", px: 10 }}>
      {(close) => <OfferForm links={selection.input} close={close} />}
    </DialogButton>
  );
}

export function OfferDomain() {
  const own = useGraphQuery(OwnDomains, {}).data?.domains.filter(({ verified, shared }) => verified && !shared) ?? [];
  if (own.length === 0) return null;
  return (
    <DialogButton label="Transfer a domain" title="Transfer a domain with its links">
      {(close) => (
        <OfferForm domains={own.map(({ id, displayName }) => ({ value: id, label: displayName }))} close={close} />
      )}
    </DialogButton>
  );
}

type Props = { links?: Selection["input"]; domains?: { value: string; label: string }[]; close: () => void };

function OfferForm({ links, domains, close }: Props) {
  const send = useSend();
  const navigate = useNavigate();
  const { id: tenantId } = useWorkspace();
  return (
    <DialogForm
      initialValues={{ toTenantId: "", domainId: domains?.[0]?.value }}
      submit={async ({ toTenantId, domainId }) =>
        (await send(TransferOffer, { input: { toTenantId: toTenantId.trim(), domainId, ...links } })).transferOffer
      }
      onSuccess={() => {
        close();
        return navigate({ to: "/w/$tenantId/transfers", params: { tenantId } });
      }}
      action="Make the offer"
      done="Offer made"
      close={close}
    >
      {(form) => (
        <>
          {domains && <NativeSelect label="Domain" data={domains} {...form.field("domainId")} />}
          <TextInput
            label="The receiving workspace’s ID"
            description="It is in that workspace’s settings."
            placeholder="tenant_…"
            autoComplete="off"
            data-autofocus
            {...form.field("toTenantId")}
          />
          <Text>
            Once an admin there accepts, the codes, destinations and clicks are theirs. Your notes, tags and customers
            stay with you. Visitors notice nothing.
          </Text>
        </>
      )}
    </DialogForm>
  );
}
