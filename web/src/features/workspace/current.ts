import { useNavigate } from "@tanstack/react-router";
import { createContext, use } from "react";
import { useTenantId } from "@/api/client";
import { graphql, type ResultOf, type Scope } from "@/api/graphql";
import { graphQuery, queryClient } from "@/api/queries";
import { useViewer, viewerQuery } from "@/api/viewer";

const Workspace = graphql(`
  query Workspace { tenant { id name suspended timeZone scopes isBilled isOrganisation organisation { id name } } }
`);

export const workspaceQuery = (tenantId?: string) => graphQuery(Workspace, {}, tenantId);

export const WorkspaceContext = createContext<ResultOf<typeof Workspace>["tenant"] | null>(null);

/** The workspace in the address, and what the viewer may do in it. */
export function useWorkspace() {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("This screen must be a child of the workspace route.");
  const noun = workspace.isOrganisation ? "organisation" : "workspace";
  return { ...workspace, noun, can: (scope: Scope) => workspace.scopes.includes(scope) };
}

const lastVisited = "waypost-workspace";

export function rememberWorkspace(tenantId: string) {
  localStorage.setItem(lastVisited, tenantId);
}

export function preferredMembership<Membership extends { id: string }>(memberships: Membership[], tenantId?: string) {
  const withId = (wanted?: string | null) => memberships.find(({ id }) => id === wanted);
  return withId(tenantId) ?? withId(localStorage.getItem(lastVisited)) ?? memberships[0];
}

/** The workspace that the sidebar shows: the one in the address, or else the last one visited. */
export function useCurrentMembership() {
  return preferredMembership(usePlaces(), useTenantId());
}

/** The viewer's organisations, and then their workspaces, each followed by its sandbox if it has one. */
export function usePlaces() {
  const { organisations, workspaces, supportViews } = useViewer();
  const plain = { isOrganisation: false, sandboxOf: undefined as string | undefined };
  return [
    ...organisations.map((organisation) => ({ ...organisation, ...plain, isOrganisation: true })),
    ...workspaces.flatMap(({ sandboxId, ...workspace }) => [
      { ...workspace, ...plain },
      ...(sandboxId
        ? [{ ...workspace, ...plain, id: sandboxId, name: `${workspace.name} (sandbox)`, sandboxOf: workspace.id }]
        : []),
    ]),
    ...supportViews.map((view) => ({ ...plain, ...view, name: `${view.name} (viewing)`, needsTwoStep: false })),
  ];
}

/** The organisations in which the viewer can put a workspace. */
export function useManagedOrganisations() {
  return useViewer().organisations.filter(({ role }) => role === "OWNER" || role === "ADMIN");
}

/** Returns what to call with the payload of making or joining a workspace. */
export function useOpenWorkspace() {
  const navigate = useNavigate();
  return async ({ workspace }: { workspace: { id: string } | null }) => {
    if (!workspace) return;
    await queryClient.refetchQueries(viewerQuery);
    await navigate({ to: "/w/$tenantId", params: { tenantId: workspace.id } });
  };
}
