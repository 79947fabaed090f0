import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const StatsShares = graphql(`
  query StatsShares($linkId: ID, $selection: StatsSelection) {
    statsShares(linkId: $linkId, selection: $selection) { id url title narrowing hasPassword withConversions endsAt }
  }
`);

export type SharedPage = ResultOf<typeof StatsShares>["statsShares"][number];

export const hasEnded = ({ endsAt }: SharedPage) => !!endsAt && Date.parse(endsAt) <= Date.now();

/** A link or the workspace, and what narrows it. */
export type Shown = { linkId?: string; selection: ReturnType<typeof graphql.scalar<"StatsSelection">> };

export const StatsShareCreate = graphql(
  `
  mutation StatsShareCreate($linkId: ID, $selection: StatsSelection, $options: StatsShareOptions) {
    statsShareCreate(linkId: $linkId, selection: $selection, options: $options) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const StatsShareRevoke = graphql(
  `mutation StatsShareRevoke($id: ID!) { statsShareRevoke(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const cadences = { WEEKLY: { label: "Every Monday" }, MONTHLY: { label: "On the first of each month" } };

export function captionOf({ title, narrowing }: { title: string; narrowing: string[] }) {
  return [title, ...narrowing].join(" · ");
}
