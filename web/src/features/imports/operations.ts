import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const RecentImports = graphql(`
  query RecentImports { imports { id name state createdAt rows progress { created updated unchanged failed } } }
`);

export const OneImport = graphql(`
  query OneImport($id: ID!) {
    import(id: $id) {
      id name state message createdAt source needsDateOrder needsEncoding undecoded rows
      charged { amount currency }
      columns { name field samples sheet }
      options { domain dateOrder timeZone encoding acceptLosses updateChanged }
      preview {
        new present changed conflicts invalid warnings
        sheets { name rows }
        losses { what rows }
        cost { amount currency }
        domains { from to rows }
        samples { hostname code url title createdAt clicks }
      }
      progress { created updated unchanged failed }
      failures { line code url reason }
    }
  }
`);

export type ImportSummary = ResultOf<typeof RecentImports>["imports"][number];
export type Import = NonNullable<ResultOf<typeof OneImport>["import"]>;
export type ImportPreview = NonNullable<Import["preview"]>;
export type ImportField = Import["columns"][number]["field"];
export type DateOrder = ReturnType<typeof graphql.scalar<"DateOrder">>;
export type ImportService = ReturnType<typeof graphql.scalar<"ImportService">>;

export const ImportWallet = graphql(`
  query ImportWallet { tenant { wallet { balance { amount currency } debt { amount currency } } } }
`);

export const ImportFromAccount = graphql(
  `
  mutation ImportFromAccount($input: ImportAccountInput!) {
    importFromAccount(input: $input) { import { id } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const ImportConfigure = graphql(
  `
  mutation ImportConfigure($id: ID!, $input: ImportOptionsInput!) {
    importConfigure(id: $id, input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const ImportStart = graphql(
  `
  mutation ImportStart($id: ID!, $updateChanged: Boolean, $maxCost: Int64!) {
    importStart(id: $id, updateChanged: $updateChanged, maxCost: $maxCost) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const ImportCancel = graphql(
  `mutation ImportCancel($id: ID!) { importCancel(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);
