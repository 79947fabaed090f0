import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

const LinkCost = graphql(`query LinkCost($links: Int!) { tenant { linkCost(links: $links) { amount currency } } }`);

/** What so many new links cost this workspace now, once that is known. */
export function useLinkCost(links: number) {
  return useGraphQuery(LinkCost, { links }, { refetchInterval: false }).data?.tenant.linkCost;
}
