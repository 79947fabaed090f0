import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const Links = graphql(`
  query Links($after: Cursor, $filter: LinkFilter, $sort: LinkSort) {
    links(first: 30, after: $after, filter: $filter, sort: $sort) {
      edges {
        node {
          id shortUrl url hostname code title state capReached createdAt deletedAt clicks recentDays domainVerified broken { since }
          tags hasPassword rules { number } variants { number }
        }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export type ListedLink = ResultOf<typeof Links>["links"]["edges"][number]["node"];

export const LinkUndelete = graphql(
  `mutation LinkUndelete($id: ID!) { linkUndelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const LinksCreate = graphql(
  `
  mutation LinksCreate($inputs: [LinkCreateInput!]!, $maxCost: Int64) {
    linksCreate(inputs: $inputs, maxCost: $maxCost) {
      results { link { shortUrl } message } charged { amount currency } userErrors { ...Problem }
    }
  }
`,
  [Problem],
);

export const LinkTotal = graphql(
  `query LinkTotal($filter: LinkFilter) { links(first: 1, filter: $filter) { totalCount } }`,
);

export const SiteIcons = graphql(
  `query SiteIcons($linkIds: [ID!]!) { siteIcons(linkIds: $linkIds) { origin dataUrl pending } }`,
);

const ChangeFields = graphql(
  `fragment ChangeFields on BulkChange { id total done failed finished failures { shortUrl message } }`,
);

export type BulkChange = ResultOf<typeof ChangeFields>;
export type BulkAction = ReturnType<typeof graphql.scalar<"BulkAction">>;

export const LinksChange = graphql(
  `
  mutation LinksChange($input: LinksChangeInput!) {
    linksChange(input: $input) { change { ...ChangeFields } userErrors { ...Problem } }
  }
`,
  [ChangeFields, Problem],
);

export const OneBulkChange = graphql(`query OneBulkChange($id: ID!) { bulkChange(id: $id) { ...ChangeFields } }`, [
  ChangeFields,
]);

export const ReplacementPreview = graphql(`
  query ReplacementPreview($input: LinksChangeInput!) {
    replacementPreview(input: $input) { links examples { shortUrl from to } userErrors { message } }
  }
`);

export const ReplacementUndo = graphql(
  `
  mutation ReplacementUndo($id: ID!) { replacementUndo(id: $id) { change { ...ChangeFields } userErrors { ...Problem } } }
`,
  [ChangeFields, Problem],
);
