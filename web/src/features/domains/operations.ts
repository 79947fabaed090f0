import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";

const DomainSummary = graphql(`
  fragment DomainSummary on Domain {
    id hostname displayName shared manageable verified pointsHere proofLostAt isDefault
    findings { kind message }
    certificate { state uploaded issuer expiresAt renewAt problem }
  }
`);

const DomainSettings = graphql(`
  fragment DomainSettings on Domain {
    isDefault codeLength easyCodes rootUrl fallbackUrl backupUrl appSchemes logo colour appleAppSiteAssociation assetLinks
  }
`);

export const Domains = graphql(`query Domains { domains { ...DomainSummary } }`, [DomainSummary]);

export const OneDomain = graphql(
  `
  query OneDomain($id: ID!) {
    domain(id: $id) {
      ...DomainSummary
      ...DomainSettings
      checkedAt
      dnsRecords { type name value }
      certificateRecord { type name value }
      dnsAnswers { type name value }
      pages { state title message logo colour buttonLabel buttonUrl }
    }
  }
`,
  [DomainSummary, DomainSettings],
);

export type DomainSummary = ResultOf<typeof DomainSummary>;
export type DomainSettings = ResultOf<typeof DomainSettings>;
export type Domain = NonNullable<ResultOf<typeof OneDomain>["domain"]>;
export type PageState = Domain["pages"][number]["state"];
export type PageContent = Omit<Domain["pages"][number], "state">;

const DomainUpdate = graphql(
  `
  mutation DomainUpdate($id: ID!, $input: DomainUpdateInput!) {
    domainUpdate(id: $id, input: $input) { domain { ...DomainSettings } userErrors { ...Problem } }
  }
`,
  [DomainSettings, Problem],
);

export function useDomainUpdate(id: string) {
  const send = useSend();
  return async (input: ReturnType<typeof graphql.scalar<"DomainUpdateInput">>) =>
    (await send(DomainUpdate, { id, input })).domainUpdate;
}
