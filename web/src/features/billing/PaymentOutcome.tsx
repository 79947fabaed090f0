import { Anchor, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Clock } from "lucide-react";
import { useEffect } from "react";
import { useSend } from "@/api/client";
import { graphql } from "@/api/graphql";
import { queryClient } from "@/api/queries";
import { hasCode } from "@/api/transport";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { ButtonLink } from "@/components/RouterLinks";
import { readDraft } from "@/features/links/draft";
import { useWorkspace } from "@/features/workspace/current";

const TopUpCheck = graphql(`
  mutation TopUpCheck($id: ID!) { topUpCheck(id: $id) { topUp { status uncredited checkoutUrl amount { amount currency } } } }
`);

/** Asks about a top-up until it is paid or has failed. Its data is null for an unknown one. */
function useSettlement(tenantId: string, id: string) {
  const send = useSend();
  const query = useQuery({
    queryKey: ["settlement", tenantId, id],
    queryFn: async () => (await send(TopUpCheck, { id })).topUpCheck.topUp,
    refetchInterval: ({ state: { data, error, dataUpdateCount, errorUpdateCount } }) => {
      if (data === null || (data && (data.status !== "PENDING" || data.uncredited)) || hasCode(error, "FORBIDDEN"))
        return false;
      // Each check is a call to the provider, so they thin out.
      return Math.min(1500 * 1.3 ** (dataUpdateCount + errorUpdateCount), 20_000);
    },
  });
  const status = query.data?.uncredited ?? query.data?.status;
  useEffect(() => {
    if (status && status !== "PENDING") void queryClient.invalidateQueries({ queryKey: [tenantId] });
  }, [status, tenantId]);
  return query;
}

/** What became of the payment that the customer has come back from. */
export function PaymentOutcome({ id }: { id: string }) {
  const { id: tenantId, can } = useWorkspace();
  const { data: topUp, error } = useSettlement(tenantId, id);

  if (topUp === null) return <Notice tone="bad">This workspace has no such top-up.</Notice>;
  if (topUp?.uncredited) {
    return (
      <Notice tone="bad">
        {topUp.uncredited} was paid, but this top-up is for <Money {...topUp.amount} />, so it was not credited. The
        operator has been told, and can refund it. Do not pay again.
      </Notice>
    );
  }
  if (topUp?.status === "FAILED") {
    return <Notice tone="bad">The payment did not go through. If the money does arrive, it will be added.</Notice>;
  }
  if (topUp?.status === "PAID") {
    return (
      <Notice tone="good">
        <Group justify="space-between" gap="sm">
          <Text role="status">
            Thank you. Your payment of <Money {...topUp.amount} /> has arrived.
          </Text>
          <Group gap="xs">
            <ButtonLink
              to="/w/$tenantId/billing/receipts/$topUpId"
              params={{ tenantId, topUpId: id }}
              variant="default"
              size="xs"
            >
              View receipt
            </ButtonLink>
            <ButtonLink to="/w/$tenantId/links" params={{ tenantId }} size="xs">
              {readDraft(tenantId).url ? "Finish your link" : "Make a link"}
            </ButtonLink>
          </Group>
        </Group>
      </Notice>
    );
  }
  if (error) return <Notice tone="warn">The payment could not be checked. {error.message}</Notice>;
  return (
    <Notice tone="plain">
      <Group gap="sm" wrap="nowrap">
        <Clock />
        <Text role="status">
          Waiting for the payment. It is added as soon as it arrives, even if you leave.{" "}
          {topUp?.checkoutUrl && can("WALLET_WRITE") && (
            <Anchor href={topUp.checkoutUrl} underline="always">
              Back to the payment page
            </Anchor>
          )}
        </Text>
      </Group>
    </Notice>
  );
}
