import { graphql, type ResultOf } from "@/api/graphql";
import { UsageFields, WalletFields } from "@/features/billing/wallet";

export const Tenants = graphql(
  `
  query Tenants($after: Cursor, $search: String, $only: TenantCondition, $sort: TenantSort) {
    tenants(first: 30, after: $after, search: $search, only: $only, sort: $sort) {
      nodes { id name createdAt suspended isOrganisation owners wallet { ...WalletFields } usage { ...UsageFields } }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [WalletFields, UsageFields],
);

export type TenantAccount = ResultOf<typeof Tenants>["tenants"]["nodes"][number];
