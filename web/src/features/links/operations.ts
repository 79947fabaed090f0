import { graphql, Problem, type ResultOf } from "@/api/graphql";

const LinkFields = graphql(`
  fragment LinkFields on Link { id code shortUrl url title state capReached redirectStatus createdAt expiresAt clicks domainVerified backupInUse
    broken { url since problem } }
`);

export type Link = ResultOf<typeof LinkFields>;

export const OneLink = graphql(
  `
  query OneLink($id: ID!) {
    link(id: $id) { ...LinkFields private importedClicks block { reason appealed } }
  }
`,
  [LinkFields],
);

export type LinkDetail = NonNullable<ResultOf<typeof OneLink>["link"]>;

export const LinkCreate = graphql(
  `
  mutation LinkCreate($input: LinkCreateInput!) {
    linkCreate(input: $input) { link { id shortUrl } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const LinkDeactivate = graphql(
  `mutation LinkDeactivate($id: ID!) { linkDeactivate(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const LinkActivate = graphql(
  `mutation LinkActivate($id: ID!) { linkActivate(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const LinkDelete = graphql(
  `mutation LinkDelete($id: ID!) { linkDelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const LinkPrice = graphql(`
  query LinkPrice {
    tenant { wallet { balance { amount currency } debt { amount currency } pricePerThousand includedLinks linksLeft } }
  }
`);
