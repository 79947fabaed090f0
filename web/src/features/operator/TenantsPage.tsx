import { Group, NativeSelect, Text } from "@mantine/core";
import { Search } from "lucide-react";
import { useState } from "react";
import { usePagedQuery } from "@/api/queries";
import { DownloadButton } from "@/components/DownloadButton";
import { Money } from "@/components/Money";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { initial, Row, Rows, ShowMore } from "@/components/Rows";
import { SearchField } from "@/components/SearchField";
import { count, keyIn, optionsOf } from "@/components/text";
import { isBilled } from "@/features/billing/wallet";
import { rateOf } from "@/features/prices/tariff";
import { type TenantAccount, Tenants } from "./tenants";

const conditions = {
  HAS_PAID: { label: "Have paid" },
  ON_PLAN: { label: "On a plan" },
  IN_DEBT: { label: "In debt" },
  SUSPENDED: { label: "Suspended" },
};
const sorts = {
  SPENT: { label: "Most link charges this month" },
  BALANCE: { label: "Largest balance" },
  LINKS: { label: "Most links" },
};

export default function TenantsPage() {
  const [search, setSearch] = useState<string | null>(null);
  const [only, setOnly] = useState("");
  const [sort, setSort] = useState("");
  const listing = { search, only: keyIn(conditions, only), sort: keyIn(sorts, sort) };
  const query = usePagedQuery(Tenants, listing, (page) => page.tenants.pageInfo);
  const file = (
    <DownloadButton
      path={`/exports/tenants.csv?${new URLSearchParams({ search: search ?? "", only, sort })}`}
      name="tenants.csv"
    >
      Download CSV
    </DownloadButton>
  );
  return (
    <Page title="Tenants" description="Every workspace and organisation on this platform." actions={file}>
      <Group gap="xs">
        <SearchField
          aria-label="Search tenants"
          placeholder="Name, email, domain, short link or payment"
          flex="100 1 18rem"
          onSearch={setSearch}
        />
        <NativeSelect
          aria-label="Show"
          flex="1 1 9rem"
          data={[{ value: "", label: "All" }, ...optionsOf(conditions)]}
          value={only}
          onChange={({ target }) => setOnly(target.value)}
        />
        <NativeSelect
          aria-label="Sort"
          flex="1 1 11rem"
          data={[{ value: "", label: "Newest first" }, ...optionsOf(sorts)]}
          value={sort}
          onChange={({ target }) => setSort(target.value)}
        />
      </Group>
      <QueryState query={query}>
        {({ pages }) => {
          const tenants = pages.flatMap((page) => page.tenants.nodes);
          if (tenants.length === 0) {
            return (
              <Empty icon={<Search />} title="No tenants found">
                Try a part of a name, an email address or a domain, or a whole short link, payment reference or receipt
                number.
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

function TenantRow({ id, name, owners, suspended, isOrganisation, wallet, usage }: TenantAccount) {
  const price = wallet.pricePerLink.amount > 0 && rateOf(wallet.pricePerThousand, wallet.balance.currency).inWords;
  return (
    <Row
      icon={initial(name)}
      title={
        <TextLink to="/operator/tenants/$accountId" params={{ accountId: id }} fw={500}>
          {name}
        </TextLink>
      }
      detail={[owners.join(", "), isOrganisation ? "Organisation" : count(usage.links, "link"), price]
        .filter(Boolean)
        .join(" · ")}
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
