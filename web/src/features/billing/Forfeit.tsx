import { useQuery } from "@tanstack/react-query";
import { graphql } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { formatAmount } from "@/components/amounts";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";

const AtStake = graphql(`
  query AtStake {
    tenant {
      name
      members { id }
      wallet { isPooled balance { amount currency } }
      topUps(first: 250) { nodes { status amount { amount currency } } }
    }
  }
`);

/** The money that goes with a workspace. With `onlyIfAlone`, one that has other members is not being deleted. */
export function Forfeit({ tenantId, onlyIfAlone }: { tenantId: string; onlyIfAlone?: boolean }) {
  const query = useQuery({ ...graphQuery(AtStake, {}, tenantId), gcTime: 0 });
  return (
    <QueryState query={query}>
      {({ tenant: { name, members, wallet, topUps } }) => {
        if (wallet.isPooled) return null;
        const pending = topUps.nodes
          .filter(({ status }) => status === "PENDING")
          .map(({ amount }) => formatAmount(amount));
        if ((onlyIfAlone && members.length > 1) || (wallet.balance.amount === 0 && pending.length === 0)) return null;
        return (
          <Notice tone="warn">
            {wallet.balance.amount > 0 &&
              `“${name}” has ${formatAmount(wallet.balance)} in its wallet, which is lost. `}
            {pending.length > 0 &&
              `“${name}” is waiting for ${pending.length === 1 ? "a payment" : "payments"} of ${pending.join(", ")}. Money that arrives later cannot be credited, and the operator must refund it.`}
          </Notice>
        );
      }}
    </QueryState>
  );
}
