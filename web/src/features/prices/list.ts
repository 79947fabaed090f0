import { useSuspenseQuery } from "@tanstack/react-query";
import { graphql, type ResultOf } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { formatAmount } from "@/components/amounts";
import { count } from "@/components/text";

export const Prices = graphql(`
  query Prices {
    priceList {
      tiers { after perThousand } bonuses { from percent } plans { name price links domains members } domains members
    }
  }
`);

export type PriceList = ResultOf<typeof Prices>["priceList"];
export type Plan = PriceList["plans"][number];

export const usePriceList = () => useSuspenseQuery(graphQuery(Prices, {})).data.priceList;

/** The service's currency, and what writes an amount of it. */
export function useCurrency() {
  const { currency } = useService().pricePerLink;
  return { currency, money: (amount: number) => formatAmount({ amount, currency }) };
}

export function includedIn({ links, domains, members }: Plan) {
  const parts = [
    links > 0 && `${count(links, "new link")} a month`,
    domains > 0 && count(domains, "domain"),
    members > 0 && count(members, "member"),
  ];
  return parts.filter(Boolean).join(" · ");
}
