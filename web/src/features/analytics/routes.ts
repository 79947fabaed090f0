import { createContext, use } from "react";
import { type ClickDimension, graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { withoutScheme } from "@/components/text";
import { nameOf } from "./dimensions";

const LinkRoutes = graphql(`
  query LinkRoutes($id: ID!) { link(id: $id) { routes { number name url ended } } }
`);

/** The name of each of a link's rules and variants, ended ones too, by its number. */
export function useRouteNames(id: string) {
  const routes = useGraphQuery(LinkRoutes, { id }).data?.link?.routes ?? [];
  return new Map(
    routes.map(({ number, name, url, ended }) => [
      String(number),
      `${name}${ended ? " (ended)" : ""} · ${withoutScheme(url)}`,
    ]),
  );
}

export const RouteNames = createContext<ReadonlyMap<string, string>>(new Map());

/** `nameOf`, which also knows the rules and variants of the link on screen. */
export function useNameOf() {
  const routes = use(RouteNames);
  return (by: ClickDimension, value: string | null) =>
    (by === "VARIANT" && value !== null && routes.get(value)) || nameOf(by, value);
}
