import { Text } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import { usePagedQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { Money } from "@/components/Money";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { initial, Row, Rows, ShowMore } from "@/components/Rows";
import { SearchField } from "@/components/SearchField";
import { count } from "@/components/text";
import { isBilled } from "@/features/billing/wallet";
import { type TenantAccount, Tenants } from "./tenants";

export default function TenantsPage() {
  const [search, setSearch] = useState<string | null>(null);
  const query = usePagedQuery(Tenants, { search }, (page) => page.tenants.pageInfo);
  return (
    <Page title="Tenants" description="Every workspace on this platform, newest first.">
      <SearchField aria-label="Search tenants" placeholder="Name, member’s email or ID" onSearch={setSearch} />
      <QueryState query={query}>
        {({ pages }) => {
          const tenants = pages.flatMap((page) => page.tenants.nodes);
          if (tenants.length === 0) {
            return (
              <Empty icon={<Search />} title="No tenants found">
                Try a part of a workspace’s name, or of a member’s email address.
              </Empty>
            );
          }
          return (
            <Rows label="Tenants">
              {tenants.map((tenant) => (
                <TenantRow key={tenant.id} {...tenant} />
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Page>
  );
}

function TenantRow({ id, name, owners, suspended, wallet, usage }: TenantAccount) {
  const price = wallet.pricePerLink.amount > 0 && `${formatAmount(wallet.pricePerLink)} each`;
  return (
    <Row
      icon={initial(name)}
      title={
        <TextLink to="/operator/tenants/$accountId" params={{ accountId: id }} fw={500}>
          {name}
        </TextLink>
      }
      detail={[owners.join(", "), count(usage.links, "link"), price].filter(Boolean).join(" · ")}
    >
      {suspended && <Status tone="bad">Suspended</Status>}
      {wallet.debt.amount > 0 && (
        <Status tone="warn">
          Owes <Money {...wallet.debt} />
        </Status>
      )}
      {isBilled(wallet) && (
        <Text fw={500}>
          <Money {...wallet.balance} />
        </Text>
      )}
    </Row>
  );
}
