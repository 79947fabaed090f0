import { graphql, Problem } from "@/api/graphql";

export const Members = graphql(`query Members { tenant { members { id name email role isViewer } } }`);

export const Invitations = graphql(
  `query Invitations { tenant { invitations { id email role expiresAt invitedBy mail } } }`,
);

export const MemberUpdate = graphql(
  `
  mutation MemberUpdate($id: ID!, $role: Role!, $takeOverKeys: [ID!]) {
    memberUpdate(id: $id, input: { role: $role, takeOverKeys: $takeOverKeys }) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const MemberRemove = graphql(
  `
  mutation MemberRemove($id: ID!, $takeOverKeys: [ID!]) {
    memberRemove(id: $id, takeOverKeys: $takeOverKeys) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const InvitationCreate = graphql(
  `
  mutation InvitationCreate($input: InvitationCreateInput!) {
    invitationCreate(input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export const InvitationRevoke = graphql(
  `mutation InvitationRevoke($id: ID!) { invitationRevoke(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);
