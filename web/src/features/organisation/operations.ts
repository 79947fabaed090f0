import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const CompanySignIn = graphql(`
  query CompanySignIn {
    tenant {
      requiresTwoStep
      companySignIn {
        protocol issuer clientId metadata newcomerRole usesScim
        mailDomains { id name verified record { type name value } }
      }
    }
  }
`);

export type Company = ResultOf<typeof CompanySignIn>["tenant"]["companySignIn"];

export const TwoStepRequire = graphql(
  `
  mutation TwoStepRequire($required: Boolean!) {
    twoStepRequire(required: $required) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
export const MailDomainAdd = graphql(
  `mutation MailDomainAdd($name: String!) { mailDomainAdd(name: $name) { userErrors { ...Problem } } }`,
  [Problem],
);
export const MailDomainVerify = graphql(
  `mutation MailDomainVerify($id: ID!) { mailDomainVerify(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);
export const MailDomainRemove = graphql(
  `mutation MailDomainRemove($id: ID!) { mailDomainRemove(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);
export const SignInProviderSet = graphql(
  `
  mutation SignInProviderSet($input: SignInProviderInput) {
    signInProviderSet(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
export const ScimTokenRenew = graphql(
  `mutation ScimTokenRenew { scimTokenRenew { token userErrors { ...Problem } } }`,
  [Problem],
);
export const ScimTokenRevoke = graphql(`mutation ScimTokenRevoke { scimTokenRevoke { userErrors { ...Problem } } }`, [
  Problem,
]);
