import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const Links = graphql(`
  query Links($after: Cursor, $filter: LinkFilter, $sort: LinkSort) {
    links(first: 30, after: $after, filter: $filter, sort: $sort) {
      edges {
        node {
          id shortUrl url title state createdAt deletedAt clicks recentDays domainVerified broken { since }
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

const Bulk = graphql(
  `fragment Bulk on BulkPayload { results { link { shortUrl } code message } userErrors { ...Problem } }`,
  [Problem],
);

export type BulkPayload = ResultOf<typeof Bulk>;

export const LinksCreate = graphql(
  `
  mutation LinksCreate($inputs: [LinkCreateInput!]!, $maxCost: Int64) {
    linksCreate(inputs: $inputs, maxCost: $maxCost) { ...Bulk charged { amount currency } }
  }
`,
  [Bulk],
);

export const LinksTag = graphql(
  `
  mutation LinksTag($ids: [ID!]!, $add: [String!], $remove: [String!]) {
    linksTag(ids: $ids, add: $add, remove: $remove) { ...Bulk }
  }
`,
  [Bulk],
);

export const LinksArchive = graphql(
  `mutation LinksArchive($ids: [ID!]!, $archived: Boolean!) { linksArchive(ids: $ids, archived: $archived) { ...Bulk } }`,
  [Bulk],
);

export const LinksDeactivate = graphql(
  `mutation LinksDeactivate($ids: [ID!]!) { linksDeactivate(ids: $ids) { ...Bulk } }`,
  [Bulk],
);

export const LinksDelete = graphql(`mutation LinksDelete($ids: [ID!]!) { linksDelete(ids: $ids) { ...Bulk } }`, [Bulk]);
