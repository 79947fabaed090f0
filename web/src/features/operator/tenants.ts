import { graphql, type ResultOf } from "@/api/graphql";
import { UsageFields, WalletFields } from "@/features/billing/wallet";

export const Tenants = graphql(
  `
  query Tenants($after: Cursor, $search: String) {
    tenants(first: 30, after: $after, search: $search) {
      nodes { id name createdAt suspended owners wallet { ...WalletFields } usage { ...UsageFields } }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [WalletFields, UsageFields],
);

export type TenantAccount = ResultOf<typeof Tenants>["tenants"]["nodes"][number];
