import { TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Globe, Plus } from "lucide-react";
import { useSend, useTenantId } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { type DomainSummary, Domains } from "./operations";
import { pollInterval, stateOf } from "./state";

const DomainAdd = graphql(
  `
  mutation DomainAdd($input: DomainAddInput!) {
    domainAdd(input: $input) { domain { id shared } userErrors { ...Problem } }
  }
`,
  [Problem],
);

function screenOf({ id: domainId, shared }: { id: string; shared: boolean }, tenantId?: string) {
  return tenantId && !shared
    ? ({ to: "/w/$tenantId/domains/$domainId", params: { tenantId, domainId } } as const)
    : ({ to: "/operator/domains/$domainId", params: { domainId } } as const);
}

export function DomainList({ onlyShared }: { onlyShared?: boolean }) {
  const query = useQuery({
    ...graphQuery(Domains, {}, useTenantId()),
    refetchInterval: ({ state }) => pollInterval(state.data?.domains ?? []),
  });
  return (
    <QueryState query={query}>
      {({ domains }) => (
        <Rows label="Domains">
          {domains
            .filter(({ shared }) => shared || !onlyShared)
            .map((domain) => (
              <DomainRow key={domain.id} domain={domain} />
            ))}
        </Rows>
      )}
    </QueryState>
  );
}

function DomainRow({ domain }: { domain: DomainSummary }) {
  const { hostname, displayName, shared, manageable, isDefault } = domain;
  const screen = screenOf(domain, useTenantId());
  const { label, tone } = stateOf(domain);
  const details = [
    hostname !== displayName && hostname,
    shared ? "Shared by every workspace" : "Your own",
    isDefault && "Default for new links",
  ];
  const link = (
    <TextLink {...screen} c="inherit" fw={550}>
      {displayName}
    </TextLink>
  );
  return (
    <Row icon={<Globe />} title={manageable ? link : displayName} detail={details.filter(Boolean).join(" · ")}>
      <Status tone={tone}>{label}</Status>
    </Row>
  );
}

export function AddDomain({ shared }: { shared?: boolean }) {
  const send = useSend();
  const navigate = useNavigate();
  const tenantId = useTenantId();
  return (
    <DialogButton
      label="Add domain"
      title={shared ? "Add a shared domain" : "Add a domain"}
      button={{ variant: "filled", leftSection: <Plus /> }}
    >
      {(close) => (
        <DialogForm
          initialValues={{ hostname: "" }}
          submit={async ({ hostname }) => (await send(DomainAdd, { input: { hostname, shared } })).domainAdd}
          onSuccess={({ domain }) => domain && navigate(screenOf(domain, tenantId))}
          action="Add domain"
          close={close}
        >
          {(form) => (
            <TextInput
              label="Domain"
              placeholder="go.example.com"
              description="One that serves only links. You get its DNS records next."
              inputMode="url"
              autoCapitalize="none"
              autoComplete="off"
              spellCheck={false}
              data-autofocus
              {...form.field("hostname")}
            />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
