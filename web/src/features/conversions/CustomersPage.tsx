import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download, SearchX, UserRound } from "lucide-react";
import { useState } from "react";
import { fetchFile } from "@/api/client";
import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { download } from "@/components/download";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { initial, Row, Rows, ShowMore } from "@/components/Rows";
import { SearchField } from "@/components/SearchField";
import { Time } from "@/components/Time";
import { resultsInWords } from "@/features/analytics/results";
import { useWorkspace } from "@/features/workspace/current";

const Customers = graphql(`
  query Customers($after: Cursor, $search: String) {
    customers(after: $after, search: $search) {
      nodes { id customerId createdAt leads sales revenue { amount currency } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export default function CustomersPage() {
  const tenantId = useWorkspace().id;
  const [search, setSearch] = useState<string | null>(null);
  const query = usePagedQuery(Customers, { search }, ({ customers }) => customers.pageInfo);
  const file = useMutation({
    mutationFn: async () => download("conversions.csv", await fetchFile("/v1/exports/conversions", tenantId)),
  });
  const actions = (
    <>
      <Button variant="default" leftSection={<Download />} loading={file.isPending} onClick={() => file.mutate()}>
        Export events
      </Button>
      <ButtonLink to="/w/$tenantId/customers/tracking" params={{ tenantId }}>
        Set up tracking
      </ButtonLink>
    </>
  );
  return (
    <Page title="Customers" actions={actions}>
      {file.error && <Notice tone="bad">The export failed. {file.error.message}</Notice>}
      <SearchField aria-label="Search customers" placeholder="Search by ID or e-mail" onSearch={setSearch} />
      <QueryState query={query}>
        {({ pages }) => {
          const customers = pages.flatMap((page) => page.customers.nodes);
          if (customers.length === 0) return <Nobody searched={!!search} />;
          return (
            <Rows label="Customers">
              {customers.map(({ id, customerId, createdAt, ...results }) => (
                <Row
                  key={id}
                  icon={initial(customerId)}
                  title={
                    <TextLink to="/w/$tenantId/customers/$customerId" params={{ tenantId, customerId: id }} inherit>
                      {customerId}
                    </TextLink>
                  }
                  detail={
                    <>
                      {resultsInWords(results)} · First seen <Time value={createdAt} />
                    </>
                  }
                />
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Page>
  );
}

function Nobody({ searched }: { searched: boolean }) {
  return searched ? (
    <Empty icon={<SearchX />} title="No customer matches">
      Search for a part of the ID that you report them by.
    </Empty>
  ) : (
    <Empty icon={<UserRound />} title="No customers yet">
      Set up tracking, and each sign-up and payment appears here with the link that brought it.
    </Empty>
  );
}
