import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const LinkOverview = graphql(`
  query LinkOverview($id: ID!) { link(id: $id) { tags notes archived startsAt origin externalId metadata } }
`);

export const LinkArchive = graphql(
  `
  mutation LinkArchive($id: ID!, $archived: Boolean!) {
    linkUpdate(id: $id, input: { archived: $archived }) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const LinkQrCode = graphql(`
  query LinkQrCode($id: ID!, $style: QrStyle) { link(id: $id) { qrCode(style: $style) { dataUrl text warnings } } }
`);

export const LinkHistory = graphql(`
  query LinkHistory($id: ID!) { link(id: $id) { history { revision at author url changes { field from to } } } }
`);

export type Version = NonNullable<ResultOf<typeof LinkHistory>["link"]>["history"][number];

export const RestorePreview = graphql(`
  query RestorePreview($id: ID!, $revision: Int!) {
    link(id: $id) { restorePreview(revision: $revision) { field from to } }
  }
`);

export const LinkRestore = graphql(
  `
  mutation LinkRestore($id: ID!, $revision: Int!) {
    linkRestore(id: $id, revision: $revision) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const LinkExplain = graphql(`
  query LinkExplain($id: ID!, $visit: VisitInput) {
    link(id: $id) {
      forwardPath
      rules { url }
      variants { weight }
      explain(visit: $visit) {
        status location cacheControl summary asksForPassword winningRule rules variantLocations projection
      }
    }
  }
`);

export type ExplainedLink = NonNullable<ResultOf<typeof LinkExplain>["link"]>;
