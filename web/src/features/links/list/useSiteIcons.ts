import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTenantId } from "@/api/client";
import { graphQuery } from "@/api/queries";
import { type ListedLink, SiteIcons } from "./operations";

const mostAsked = 250;

const originOf = ({ url }: ListedLink) => /^https?:\/\/[^/?#]+/.exec(url)?.[0];

/** Returns what gives a link its site's icon. The server fetches those, so no site hears from this browser. */
export function useSiteIcons(links: ListedLink[]) {
  const linkIds = [...new Map(links.map((link) => [originOf(link), link.id])).values()].slice(0, mostAsked);
  const { data } = useQuery({
    ...graphQuery(SiteIcons, { linkIds }, useTenantId()),
    enabled: linkIds.length > 0,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    refetchInterval: ({ state }) =>
      !!state.data?.siteIcons.some(({ pending }) => pending) && 1000 * state.dataUpdateCount,
  });
  return (link: ListedLink) => data?.siteIcons.find(({ origin }) => origin === originOf(link))?.dataUrl;
}
