import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const QrStyles = graphql(`
  query QrStyles { tenant { qrStyles { name isDefault size margin foreground background logo frame caption } } }
`);

export type SavedStyle = ResultOf<typeof QrStyles>["tenant"]["qrStyles"][number];

export const QrStyleSave = graphql(
  `
  mutation QrStyleSave($name: String!, $style: QrStyle!, $isDefault: Boolean) {
    qrStyleSave(name: $name, style: $style, isDefault: $isDefault) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const QrStyleDelete = graphql(
  `mutation QrStyleDelete($name: String!) { qrStyleDelete(name: $name) { userErrors { ...Problem } } }`,
  [Problem],
);

export const Prints = graphql(`query Prints { prints { id format codes warnings finished bytes problem createdAt } }`);

export type Print = ResultOf<typeof Prints>["prints"][number];
export type PrintInput = ReturnType<typeof graphql.scalar<"PrintInput">>;

export const PrintPreview = graphql(`
  query PrintPreview($input: PrintInput!) { printPreview(input: $input) { codes pages warnings userErrors { message } } }
`);

export const PrintStart = graphql(
  `mutation PrintStart($input: PrintInput!) { printStart(input: $input) { print { id } userErrors { ...Problem } } }`,
  [Problem],
);
