import { Text } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Banknote, Undo2, UserPlus, UserRound } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { ConfirmButton } from "@/components/Dialog";
import { Movement } from "@/components/Money";
import { Page, Section } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { resultsInWords } from "@/features/analytics/results";
import { useWorkspace } from "@/features/workspace/current";

const OneCustomer = graphql(`
  query OneCustomer($id: ID!, $after: Cursor) {
    customer(id: $id) {
      customerId otherNames leads sales revenue { amount currency }
      events(after: $after) {
        nodes { kind eventId source money { amount currency } occurredAt linkId shortUrl clickedAt utm { source } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const CustomerErase = graphql(
  `mutation CustomerErase($id: ID!) { customerErase(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

const kinds = {
  LEAD: { label: "Lead", icon: <UserPlus /> },
  SALE: { label: "Sale", icon: <Banknote /> },
  REFUND: { label: "Refund", icon: <Undo2 /> },
};

const lastPage = { hasNextPage: false, endCursor: null };

export default function CustomerPage() {
  const { tenantId, customerId: id } = useParams({ from: "/signedIn/w/$tenantId/customers/$customerId" });
  const { can, suspended } = useWorkspace();
  const query = usePagedQuery(OneCustomer, { id }, ({ customer }) => customer?.events.pageInfo ?? lastPage);
  return (
    <QueryState query={query}>
      {({ pages }) => {
        const customer = pages[0]?.customer;
        if (!customer) return <Gone />;
        const events = pages.flatMap((page) => page.customer?.events.nodes ?? []);
        return (
          <Page title={customer.customerId} description={resultsInWords(customer)}>
            {customer.otherNames.length > 0 && <Text c="dimmed">Also known as {customer.otherNames.join(", ")}.</Text>}
            <Rows label="Events">
              {events.map(({ kind, eventId, source, money, occurredAt, linkId, shortUrl, clickedAt, utm }) => (
                <Row
                  key={`${source} ${eventId}`}
                  icon={kinds[kind].icon}
                  title={
                    <>
                      {kinds[kind].label} · <Time value={occurredAt} precise />
                    </>
                  }
                  detail={
                    <>
                      {linkId && shortUrl && clickedAt ? (
                        <>
                          From{" "}
                          <TextLink
                            to="/w/$tenantId/links/$linkId"
                            params={{ tenantId, linkId }}
                            underline="always"
                            inherit
                          >
                            {shortName(shortUrl)}
                          </TextLink>
                          {utm?.source && ` (${utm.source})`}, clicked <Time value={clickedAt} />
                        </>
                      ) : (
                        "Credited to no link, so it is not in the figures"
                      )}{" "}
                      · {source === "SCRIPT" ? "Reported by the script" : eventId}
                    </>
                  }
                >
                  {money && <Movement {...money} amount={kind === "REFUND" ? -money.amount : money.amount} />}
                </Row>
              ))}
            </Rows>
            <ShowMore query={query} />
            {can("CONVERSIONS_WRITE") && !suspended && <Erasure id={id} name={customer.customerId} />}
          </Page>
        );
      }}
    </QueryState>
  );
}

function Gone() {
  return (
    <Page title="Customer not found">
      <Empty icon={<UserRound />} title="There is no such customer here">
        They may have been erased.
      </Empty>
    </Page>
  );
}

function Erasure({ id, name }: { id: string; name: string }) {
  const send = useSend();
  const navigate = useNavigate();
  const tenantId = useWorkspace().id;
  const button = (
    <ConfirmButton
      label="Erase"
      title={`Erase ${name}?`}
      button={{ c: "var(--mantine-color-error)" }}
      submit={async () => (await send(CustomerErase, { id })).customerErase}
      onSuccess={() => navigate({ to: "/w/$tenantId/customers", params: { tenantId }, replace: true })}
      done="Customer erased"
    >
      Their IDs go for good, with their tie to any click. Their leads and sales stay in the figures, under no name.
    </ConfirmButton>
  );
  return <Section title="Erase customer" description="For when they ask to be forgotten." actions={button} />;
}
