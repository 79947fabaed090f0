import { createContext, use } from "react";
import { type ClickDimension, graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { withoutScheme } from "@/components/text";
import { nameOf } from "./dimensions";

const LinkRoutes = graphql(`
  query LinkRoutes($id: ID!) { link(id: $id) { rules { number url } variants { number url } } }
`);

/** The name of each of a link's rules and variants, by its number. */
export function useRouteNames(id: string) {
  const { rules = [], variants = [] } = useGraphQuery(LinkRoutes, { id }).data?.link ?? {};
  const routes = [
    ...rules.map((rule, place) => ({ ...rule, label: `Rule ${place + 1}` })),
    ...variants.map((variant, place) => ({ ...variant, label: `Variant ${String.fromCharCode(65 + place)}` })),
  ];
  return new Map(routes.map(({ number, label, url }) => [String(number), `${label} · ${withoutScheme(url)}`]));
}

export const RouteNames = createContext<ReadonlyMap<string, string>>(new Map());

/** `nameOf`, which also knows the rules and variants of the link on screen. */
export function useNameOf() {
  const routes = use(RouteNames);
  return (by: ClickDimension, value: string | null) =>
    (by === "VARIANT" && value !== null && routes.get(value)) || nameOf(by, value);
}
