import { Building2 } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { amountHint, formatAmount, parseAmount, toDecimal } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { MoneyField } from "@/components/Money";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { initial, Row, Rows, ShowMore } from "@/components/Rows";
import { count } from "@/components/text";
import { refuse } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";

const Overview = graphql(`
  query OrganisationOverview($after: Cursor) {
    tenant {
      overview(after: $after) {
        nodes {
          id name links clicks spent { amount currency } monthlyLimit { amount currency }
          blockedLinks brokenLinks failingDomains disabledWebhooks
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);
const MonthlyLimitSet = graphql(
  `
  mutation MonthlyLimitSet($tenantId: ID!, $amount: Int64) {
    monthlyLimitSet(tenantId: $tenantId, amount: $amount) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

type Client = ResultOf<typeof Overview>["tenant"]["overview"]["nodes"][number];

export default function OverviewPage() {
  const isAdmin = useWorkspace().can("SETTINGS_WRITE");
  return (
    <Page
      title="Workspaces"
      description={isAdmin && "Clicks are of the last 30 days, and spending is of this month."}
      actions={isAdmin && <ButtonLink to="/new-workspace">New workspace</ButtonLink>}
    >
      {isAdmin ? <Clients /> : <Names />}
    </Page>
  );
}

function NameOf({ id, name }: { id: string; name: string }) {
  return (
    <TextLink to="/w/$tenantId/links" params={{ tenantId: id }} fw={500}>
      {name}
    </TextLink>
  );
}

function None() {
  return (
    <Empty icon={<Building2 />} title="No workspaces yet">
      An admin makes one for each client, or brings one in from its own settings.
    </Empty>
  );
}

function Names() {
  const { id } = useWorkspace();
  const workspaces = useViewer().workspaces.filter(({ organisationId }) => organisationId === id);
  if (workspaces.length === 0) return <None />;
  return (
    <Rows label="Workspaces">
      {workspaces.map((one) => (
        <Row key={one.id} icon={initial(one.name)} title={<NameOf {...one} />} />
      ))}
    </Rows>
  );
}

function Clients() {
  const query = usePagedQuery(Overview, {}, (page) => page.tenant.overview.pageInfo);
  const clients = query.data?.pages.flatMap((page) => page.tenant.overview.nodes) ?? [];
  return (
    <>
      <QueryState query={query}>
        {() =>
          clients.length === 0 ? (
            <None />
          ) : (
            <Rows label="Workspaces">
              {clients.map((client) => (
                <ClientRow key={client.id} client={client} />
              ))}
            </Rows>
          )
        }
      </QueryState>
      <ShowMore query={query} />
    </>
  );
}

function ClientRow({ client }: { client: Client }) {
  const { isBilled } = useWorkspace();
  const { links, clicks, spent, monthlyLimit } = client;
  const figures = [
    count(links, "link"),
    clicks === null ? "clicks cannot be read now" : count(clicks, "click"),
    isBilled && `${formatAmount(spent)}${monthlyLimit ? ` of ${formatAmount(monthlyLimit)}` : ""} spent`,
  ];
  const problems = [
    client.blockedLinks > 0 && count(client.blockedLinks, "blocked link"),
    client.brokenLinks > 0 && count(client.brokenLinks, "broken link"),
    client.failingDomains > 0 && count(client.failingDomains, "failing domain"),
    client.disabledWebhooks > 0 && `${count(client.disabledWebhooks, "webhook")} off`,
    monthlyLimit && spent.amount >= monthlyLimit.amount && "At its limit",
  ].filter((problem) => typeof problem === "string");
  return (
    <Row icon={initial(client.name)} title={<NameOf {...client} />} detail={figures.filter(Boolean).join(" · ")}>
      {problems.map((problem) => (
        <Status key={problem} tone="warn">
          {problem}
        </Status>
      ))}
      {isBilled && <Limit client={client} />}
    </Row>
  );
}

function Limit({ client: { id, name, spent, monthlyLimit } }: { client: Client }) {
  const send = useSend();
  async function save({ amount: typed }: { amount: string }) {
    const amount = typed.trim() === "" ? null : parseAmount(typed, spent.currency);
    if (amount === undefined) return refuse("amount", amountHint(spent.currency));
    return (await send(MonthlyLimitSet, { tenantId: id, amount })).monthlyLimitSet;
  }
  return (
    <DialogButton label="Limit" title={`${name}’s monthly limit`} button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{ amount: monthlyLimit ? toDecimal(monthlyLimit) : "" }}
          submit={save}
          action="Save"
          done="Limit saved"
          close={close}
        >
          {(form) => (
            <MoneyField
              label="Most in a month"
              description="At the limit, new links wait for the next month, in UTC. Empty is no limit."
              currency={spent.currency}
              data-autofocus
              {...form.field("amount")}
            />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
