import { graphql, Problem, type ResultOf } from "@/api/graphql";

export const ReviewedLinkFields = graphql(`
  fragment ReviewedLinkFields on ReviewedLink { id shortUrl url state deleted blockReason createdAt tenantName tenantSuspended }
`);

export const EvidenceFields = graphql(`
  fragment EvidenceFields on Evidence { id at action tenantId tenantName tenantSuspended link destination reason feed match score reviewer note }
`);

const CaseFields = graphql(
  `
  fragment CaseFields on Case {
    id openedAt severity sources reports clicksPerMinute tenantId tenantName heldEntry
    claimedBy claimedByMe closedAt outcome decidedBy link { ...ReviewedLinkFields }
  }
`,
  [ReviewedLinkFields],
);

export const Cases = graphql(
  `
  query Cases($closed: Boolean, $source: CaseSource) {
    cases(first: 100, closed: $closed, source: $source) { totalCount nodes { ...CaseFields } }
  }
`,
  [CaseFields],
);

export const OneCase = graphql(
  `
  query OneCase($id: ID!) {
    case(id: $id) {
      ...CaseFields actions note
      file {
        findings { source at title detail contact }
        destinations { url checkedAt problem chain { url status verdicts { feed result detail } } }
        content trend
        edits { at from to }
        tenant {
          createdAt suspended links blockedLinks otherCases standing { trusted basis } evidence { ...EvidenceFields }
        }
        related { ...ReviewedLinkFields }
        relatedCount
      }
    }
  }
`,
  [CaseFields, EvidenceFields, ReviewedLinkFields],
);

export type ReviewedLink = ResultOf<typeof ReviewedLinkFields>;
export type Evidence = ResultOf<typeof EvidenceFields>;
export type CaseSummary = ResultOf<typeof CaseFields>;
export type Case = NonNullable<ResultOf<typeof OneCase>["case"]>;

export const CaseClaim = graphql(`mutation CaseClaim($id: ID!) { caseClaim(id: $id) { userErrors { ...Problem } } }`, [
  Problem,
]);

export const CaseRelease = graphql(
  `mutation CaseRelease($id: ID!) { caseRelease(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export const CaseDecide = graphql(
  `
  mutation CaseDecide($id: ID!, $input: CaseDecisionInput!) {
    caseDecide(id: $id, input: $input) { summary userErrors { ...Problem } }
  }
`,
  [Problem],
);
