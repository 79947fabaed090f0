import { Text } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { usePagedQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { Time } from "@/components/Time";
import { Balance, UsageSection } from "@/features/billing/Figures";
import { History } from "@/features/billing/History";
import { Suspension } from "@/features/review/Suspension";
import { SupportFile } from "./SupportFile";
import { Credit } from "./TenantActions";
import { TenantLedger } from "./TenantLedger";
import { TenantTerms } from "./TenantTerms";
import { TenantTrust } from "./TenantTrust";
import { Tenants } from "./tenants";
import { ViewAs } from "./ViewAs";

export default function TenantPage() {
  // Not named tenantId, which would send each request as a member of that workspace.
  const { accountId } = useParams({ from: "/signedIn/operator/tenants/$accountId" });
  const query = usePagedQuery(Tenants, { search: accountId }, (page) => page.tenants.pageInfo);
  const tenant = query.data?.pages[0]?.tenants.nodes.find(({ id }) => id === accountId);
  const { workspaces, organisations } = useViewer();
  const own = [...workspaces, ...organisations].some(({ id }) => id === accountId);

  if (!tenant) {
    return (
      <Page title="Tenant">
        <QueryState query={query}>
          {() => (
            <Empty icon={<Search />} title="There is no such tenant">
              It may have been deleted.
            </Empty>
          )}
        </QueryState>
      </Page>
    );
  }
  return (
    <Page
      title={tenant.name}
      description={
        <span style={{ overflowWrap: "anywhere" }}>
          {tenant.owners.join(", ") || "No owner"} · Created <Time value={tenant.createdAt} />
        </span>
      }
      actions={
        <>
          {!own && <ViewAs tenantId={tenant.id} name={tenant.name} />}
          <TenantTerms tenant={tenant} />
          <Suspension key={String(tenant.suspended)} tenant={tenant} />
        </>
      }
    >
      {tenant.suspended && <Notice tone="bad">This workspace is suspended. Its links do not redirect.</Notice>}
      <Section title="Wallet" actions={!own && <Credit tenant={tenant} />}>
        <Balance wallet={tenant.wallet} />
        {own && (
          <Text c="dimmed">You belong to this workspace, so only another operator can credit or correct it.</Text>
        )}
      </Section>
      <UsageSection usage={tenant.usage} wallet={tenant.wallet} />
      <TenantTrust tenantId={tenant.id} name={tenant.name} />
      <SupportFile tenantId={tenant.id} />
      <History of={tenant.id} />
      <TenantLedger tenantId={tenant.id} correctable={!own} />
    </Page>
  );
}
