import { Group, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { ArrowLeft, Globe, Lock } from "lucide-react";
import { useSend, useTenantId } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { ConfirmButton } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Time } from "@/components/Time";
import { Certificate } from "./Certificate";
import { Dns } from "./Dns";
import { type Domain, OneDomain } from "./operations";
import { AppFiles, LinkSettings } from "./Settings";
import { pollInterval, stateOf } from "./state";
import { VisitorPages } from "./VisitorPages";
import { WayOut } from "./WayOut";

const DomainRemove = graphql(
  `mutation DomainRemove($id: ID!) { domainRemove(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

function useListScreen() {
  const tenantId = useTenantId();
  return tenantId
    ? ({ to: "/w/$tenantId/domains", params: { tenantId } } as const)
    : ({ to: "/operator/domains" } as const);
}

/** One domain, in a workspace or in the operator's area. */
export default function DomainPage() {
  const { tenantId, domainId = "" } = useParams({ strict: false });
  const query = useQuery({
    ...graphQuery(OneDomain, { id: domainId }, tenantId),
    refetchInterval: ({ state }) => pollInterval(state.data?.domain ? [state.data.domain] : []),
  });
  return (
    <Stack gap="sm">
      <TextLink {...useListScreen()} activeOptions={{ exact: true }} c="dimmed" mr="auto">
        <Group component="span" gap={6}>
          <ArrowLeft /> All domains
        </Group>
      </TextLink>
      <QueryState query={query}>
        {({ domain }) =>
          domain ? (
            <DomainDetails key={domain.id} domain={domain} />
          ) : (
            <Page title="Domain not found">
              <Empty icon={<Globe />} title="There is no such domain here">
                It may have been removed.
              </Empty>
            </Page>
          )
        }
      </QueryState>
    </Stack>
  );
}

function DomainDetails({ domain }: { domain: Domain }) {
  const { label, tone } = stateOf(domain);
  return (
    <Page
      title={domain.displayName}
      description={domain.hostname !== domain.displayName && domain.hostname}
      actions={<Status tone={tone}>{label}</Status>}
    >
      {domain.manageable ? (
        <Management domain={domain} />
      ) : (
        <Empty icon={<Lock />} title="You cannot change this domain">
          {domain.shared ? "The operator looks after it." : "The workspace’s admins look after it."}
        </Empty>
      )}
    </Page>
  );
}

function Management({ domain }: { domain: Domain }) {
  // The domain in the server's settings needs no proof, and cannot be removed.
  const builtIn = new URL(useService().shortUrl).hostname === domain.hostname;
  return (
    <>
      {domain.proofLostAt && (
        <Notice tone="warn">
          The TXT proof went missing <Time value={domain.proofLostAt} />. Your links still work. Set the record again,
          to keep it that way.
        </Notice>
      )}
      {!builtIn && <Dns domain={domain} />}
      {domain.verified && (
        <>
          <Certificate domain={domain} />
          <LinkSettings domain={domain} />
          <VisitorPages domain={domain} />
          <AppFiles domain={domain} />
          {!domain.shared && <WayOut hostname={domain.hostname} />}
        </>
      )}
      {!builtIn && <Removal domain={domain} />}
    </>
  );
}

function Removal({ domain: { id, displayName, shared, verified } }: { domain: Domain }) {
  const send = useSend();
  const navigate = useNavigate();
  const list = useListScreen();
  const links = shared ? "Every workspace’s links" : "All links";
  const button = (
    <ConfirmButton
      label="Remove"
      title={`Remove ${displayName}?`}
      button={{ c: "var(--mantine-color-error)" }}
      submit={async () => (await send(DomainRemove, { id })).domainRemove}
      onSuccess={() => navigate({ ...list, replace: true })}
      done="Domain removed"
    >
      {verified
        ? `${links} on it stop working, wherever they have been shared or printed. Their codes stay reserved, and they come back if you add the domain and prove it again.`
        : "It is not verified, so it serves none of your links. You can add it again at any time."}
    </ConfirmButton>
  );
  return (
    <Section
      title="Remove domain"
      description={verified ? "Stops every link on it." : "Gives up the claim."}
      actions={button}
    />
  );
}
