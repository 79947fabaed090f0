import { graphql, Problem, type ResultOf } from "@/api/graphql";

const EditableFields = graphql(`
  fragment EditableFields on Link {
    id revision hostname url title private redirectStatus tags notes folderId
    startsAt expiresAt clickCap expiredUrl hasPassword forwardQuery forwardPath language confirmVisit
    trackConversions backupUrl appFallbackUrl
    page { title text picture buttons { label url } contact { name organisation role phone email address } }
    rules { countries platforms languages from until queryName queryValue url }
    variants { url weight }
    utm { source medium campaign term content }
    card { title description imageUrl }
  }
`);

export type EditableLink = ResultOf<typeof EditableFields>;
export type Platform = ReturnType<typeof graphql.scalar<"Platform">>;

export const LinkToEdit = graphql(`query LinkToEdit($id: ID!) { link(id: $id) { ...EditableFields } }`, [
  EditableFields,
]);

export const LinkUpdate = graphql(
  `
  mutation LinkUpdate($id: ID!, $input: LinkUpdateInput!) {
    linkUpdate(id: $id, input: $input) { link { ...EditableFields } userErrors { ...Problem } }
  }
`,
  [EditableFields, Problem],
);

export const PicturePreview = graphql(`query PicturePreview($url: String!) { picturePreview(url: $url) }`);

export const UtmTemplates = graphql(
  `query UtmTemplates { tenant { utmTemplates { name source medium campaign term content } } }`,
);

export const UtmTemplateSave = graphql(
  `mutation UtmTemplateSave($input: UtmTemplateInput!) { utmTemplateSave(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

export const UtmTemplateDelete = graphql(
  `mutation UtmTemplateDelete($name: String!) { utmTemplateDelete(name: $name) { userErrors { ...Problem } } }`,
  [Problem],
);

export const LinkPagePreview = graphql(`
  query LinkPagePreview($page: LinkPageInput!, $domain: String) {
    linkPagePreview(page: $page, domain: $domain) { html userErrors { message } }
  }
`);
