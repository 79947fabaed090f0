import { Text } from "@mantine/core";
import { ArrowDownLeft, ArrowLeftRight, ArrowUpRight } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Status, type Tone } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count, withoutScheme } from "@/components/text";
import { OfferDomain } from "./Offer";

const Transfers = graphql(`
  query Transfers { transfers { id incoming otherTenantId otherName hostname state total moved examples createdAt } }
`);
const TransferAccept = graphql(
  `mutation TransferAccept($id: ID!) { transferAccept(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);
const TransferRefuse = graphql(
  `mutation TransferRefuse($id: ID!) { transferRefuse(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

type Transfer = ResultOf<typeof Transfers>["transfers"][number];

const states: Record<Transfer["state"], { label: string; tone: Tone }> = {
  OFFERED: { label: "Offered", tone: "warn" },
  MOVING: { label: "Moving", tone: "warn" },
  DONE: { label: "Done", tone: "good" },
  DECLINED: { label: "Declined", tone: "plain" },
  WITHDRAWN: { label: "Withdrawn", tone: "plain" },
  EXPIRED: { label: "Expired", tone: "plain" },
};

export default function TransfersPage() {
  const query = useGraphQuery(Transfers, {}, { refetchInterval: 2000 });
  return (
    <Page
      title="Transfers"
      description="Links change hands when an admin on each side agrees."
      actions={<OfferDomain />}
    >
      <QueryState query={query}>
        {({ transfers }) =>
          transfers.length === 0 ? (
            <Empty icon={<ArrowLeftRight />} title="No transfers">
              To give links away, tick them in the list and press Transfer. To receive some, give the sender this
              workspace’s ID, from Settings.
            </Empty>
          ) : (
            <Rows label="Transfers">
              {transfers.map((transfer) => (
                <TransferRow key={transfer.id} {...transfer} />
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Page>
  );
}

function TransferRow({
  id,
  incoming,
  otherTenantId,
  otherName,
  hostname,
  state,
  total,
  moved,
  examples,
  createdAt,
}: Transfer) {
  const send = useSend();
  const what = hostname ? `${hostname} with ${count(total, "link")}` : count(total, "link");
  const refusal = incoming ? "Decline" : "Withdraw";
  const detail = (
    <>
      <Time value={createdAt} />
      {(state === "MOVING" || state === "DONE") && ` · ${moved.toLocaleString()} moved`}
      {examples.length > 0 && ` · ${examples.map(withoutScheme).join(", ")}`}
    </>
  );
  return (
    <Row
      icon={incoming ? <ArrowDownLeft /> : <ArrowUpRight />}
      title={`${what} ${incoming ? "from" : "to"} ${otherName ?? otherTenantId}`}
      detail={detail}
    >
      <Status tone={states[state].tone}>{states[state].label}</Status>
      {state === "OFFERED" && incoming && (
        <DialogButton label="Accept" title={`Accept ${what}?`} button={{ size: "xs" }}>
          {(close) => (
            <DialogForm
              initialValues={{}}
              submit={async () => (await send(TransferAccept, { id })).transferAccept}
              action="Accept"
              done="The transfer has begun"
              close={close}
            >
              {() => (
                <Text>
                  They come from {otherTenantId}, with their clicks and at no charge. You then answer for where they
                  lead.
                </Text>
              )}
            </DialogForm>
          )}
        </DialogButton>
      )}
      {state === "OFFERED" && (
        <ConfirmButton
          label={refusal}
          title={`${refusal} the offer?`}
          button={{ size: "xs" }}
          submit={async () => (await send(TransferRefuse, { id })).transferRefuse}
        >
          The links stay where they are.
        </ConfirmButton>
      )}
    </Row>
  );
}
