import { Button, Text } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { live } from "./system";

const Problems = graphql(`
  query PaymentProblems { paymentProblems { id provider paymentId amount { amount currency } reason seenAt tenantName } }
`);
const Dismiss = graphql(`
  mutation DismissPaymentProblem($id: ID!) { paymentProblemDismiss(id: $id) { userErrors { code field message } } }
`);

export function PaymentProblems() {
  const query = useGraphQuery(Problems, {}, live);
  const send = useSend();
  const dismiss = useAction(async (id: string) => (await send(Dismiss, { id })).paymentProblemDismiss, "Dismissed.");
  return (
    <QueryState query={query}>
      {({ paymentProblems }) =>
        paymentProblems.length === 0 ? (
          <Empty icon={<CircleCheck />} title="No payment problems">
            A payment that is not credited, or a provider’s refusal, is listed here with its reason.
          </Empty>
        ) : (
          <Rows label="Payment problems">
            {paymentProblems.map(({ id, provider, paymentId, amount, reason, seenAt, tenantName }) => (
              <Row
                key={id}
                title={`${formatAmount(amount)} from ${tenantName ?? "an unknown workspace"}`}
                detail={
                  <>
                    <Text fz="inherit" my={2}>
                      {reason}
                    </Text>
                    {provider} {paymentId} · <Time value={seenAt} />
                  </>
                }
              >
                <Status tone="bad">{paymentId ? "Not credited" : "Refused"}</Status>
                <Button
                  variant="default"
                  size="xs"
                  loading={dismiss.isPending && dismiss.variables === id}
                  onClick={() => dismiss.mutate(id)}
                >
                  Dismiss
                </Button>
              </Row>
            ))}
          </Rows>
        )
      }
    </QueryState>
  );
}
