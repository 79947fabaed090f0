import { graphql, type ResultOf } from "@/api/graphql";

export const WalletFields = graphql(`
  fragment WalletFields on Wallet {
    balance { amount currency }
    debt { amount currency }
    pricePerLink { amount currency }
    lowBalance { amount currency }
    spentThisMonth { amount currency }
    monthlyLimit { amount currency }
    pricePerThousand tiers { after perThousand } linksThisMonth includedLinks domainsAllowed membersAllowed
    linksLeft
    terms { pricePerLink pricePerThousand linkQuota domainQuota memberQuota }
  }
`);

export const UsageFields = graphql(`fragment UsageFields on Usage { links domains members clicks botClicks botShare }`);

export type Wallet = ResultOf<typeof WalletFields>;
export type Usage = ResultOf<typeof UsageFields>;

/** Where links are free and nothing is owed, there is no billing to show. */
export function isBilled({ pricePerLink, debt }: Record<"pricePerLink" | "debt", { amount: number }>) {
  return pricePerLink.amount > 0 || debt.amount > 0;
}
