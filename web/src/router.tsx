import { createRootRoute, createRoute, createRouter, redirect } from "@tanstack/react-router";
import { queryClient } from "@/api/queries";
import { accessToken } from "@/api/session";
import { serviceQuery, viewerQuery } from "@/api/viewer";
import { parseLinkParam } from "@/features/abuse/search";
import { parseStatsView } from "@/features/analytics/view";
import { parseNext } from "@/features/auth/next";
import { parseBillingSearch } from "@/features/billing/search";
import { parseLinkView } from "@/features/links/view";
import { parseQueueView } from "@/features/review/labels";
import { preferredMembership } from "@/features/workspace/current";
import { WorkspaceLayout } from "@/features/workspace/WorkspaceLayout";
import { NotFound, RouteFailure, RoutePending } from "@/shell/Fallbacks";
import { lazy } from "@/shell/lazy";
import { Shell } from "@/shell/Shell";

const root = createRootRoute({ notFoundComponent: NotFound });

async function requireSession({ location }: { location: { href: string } }) {
  if (!(await accessToken())) throw redirect({ to: "/sign-in", search: { next: location.href } });
  await Promise.all([queryClient.ensureQueryData(viewerQuery), queryClient.ensureQueryData(serviceQuery)]);
}

const signedIn = createRoute({
  getParentRoute: () => root,
  id: "signedIn",
  component: Shell,
  beforeLoad: requireSession,
});

const home = createRoute({
  getParentRoute: () => root,
  path: "/",
  component: lazy(() => import("@/features/front/FrontPage")),
  beforeLoad: async () => {
    if (!(await accessToken())) return;
    // Read afresh, since one comes here after leaving or deleting a workspace.
    const { viewer } = await queryClient.fetchQuery({ ...viewerQuery, staleTime: 0 });
    const tenantId = preferredMembership([...(viewer?.workspaces ?? []), ...(viewer?.organisations ?? [])])?.id;
    throw tenantId ? redirect({ to: "/w/$tenantId", params: { tenantId } }) : redirect({ to: "/new-workspace" });
  },
});

const workspace = createRoute({ getParentRoute: () => signedIn, path: "/w/$tenantId", component: WorkspaceLayout });

const inPublic = { getParentRoute: () => root };
const inShell = { getParentRoute: () => signedIn };
const inWorkspace = { getParentRoute: () => workspace };

const publicScreens = [
  createRoute({
    ...inPublic,
    path: "/sign-in",
    validateSearch: parseNext,
    beforeLoad: async ({ search, location }) => {
      // A fragment is single sign-on's answer, which must be shown.
      if (!location.hash && (await accessToken())) throw redirect({ href: search.next ?? "/" });
    },
    component: lazy(() => import("@/features/auth/SignInPage")),
  }),
  createRoute({
    ...inPublic,
    path: "/connect",
    validateSearch: ({ request }): { request?: string } => ({ request: String(request ?? "") }),
    beforeLoad: requireSession,
    component: lazy(() => import("@/features/apps/ConnectPage")),
  }),
  createRoute({ ...inPublic, path: "/pricing", component: lazy(() => import("@/features/prices/PricingPage")) }),
  createRoute({
    ...inPublic,
    path: "/keep-two-step",
    component: lazy(() => import("@/features/auth/KeepTwoStepPage")),
  }),
  createRoute({ ...inPublic, path: "/manual/{-$page}", component: lazy(() => import("@/features/manual/ManualPage")) }),
  createRoute({ ...inPublic, path: "/sign-up", component: lazy(() => import("@/features/auth/SignUpPage")) }),
  createRoute({ ...inPublic, path: "/sign-up/finish", component: lazy(() => import("@/features/auth/JoinPage")) }),
  createRoute({ ...inPublic, path: "/invitation", component: lazy(() => import("@/features/auth/JoinPage")) }),
  createRoute({
    ...inPublic,
    path: "/forgot-password",
    component: lazy(() => import("@/features/auth/ForgotPasswordPage")),
  }),
  createRoute({
    ...inPublic,
    path: "/reset-password",
    component: lazy(() => import("@/features/auth/ResetPasswordPage")),
  }),
  createRoute({
    ...inPublic,
    path: "/stats/$token",
    validateSearch: parseStatsView,
    component: lazy(() => import("@/features/sharing/SharedStatsPage")),
  }),
  createRoute({ ...inPublic, path: "/digests/$token", component: lazy(() => import("@/features/sharing/DigestPage")) }),
  createRoute({
    ...inPublic,
    path: "/report",
    validateSearch: parseLinkParam,
    component: lazy(() => import("@/features/abuse/ReportPage")),
  }),
  createRoute({
    ...inPublic,
    path: "/appeal",
    validateSearch: parseLinkParam,
    component: lazy(() => import("@/features/abuse/AppealPage")),
  }),
];

const personalScreens = [
  createRoute({
    ...inShell,
    path: "/assign",
    validateSearch: parseLinkParam,
    component: lazy(() => import("@/features/print/AssignPage")),
  }),
  createRoute({ ...inShell, path: "/account", component: lazy(() => import("@/features/account/AccountPage")) }),
  createRoute({
    ...inShell,
    path: "/new-workspace",
    component: lazy(() => import("@/features/workspace/NewWorkspacePage")),
  }),
  createRoute({
    ...inShell,
    path: "/new-organisation",
    component: lazy(() => import("@/features/organisation/NewOrganisationPage")),
  }),
  createRoute({
    ...inShell,
    path: "/operator/tenants",
    component: lazy(() => import("@/features/operator/TenantsPage")),
  }),
  createRoute({
    ...inShell,
    path: "/operator/tenants/$accountId",
    component: lazy(() => import("@/features/operator/TenantPage")),
  }),
  createRoute({ ...inShell, path: "/operator/prices", component: lazy(() => import("@/features/prices/PricesPage")) }),
  createRoute({
    ...inShell,
    path: "/operator/revenue",
    component: lazy(() => import("@/features/operator/RevenuePage")),
  }),
  createRoute({
    ...inShell,
    path: "/operator/staff",
    component: lazy(() => import("@/features/operator/StaffPage")),
  }),
  createRoute({
    ...inShell,
    path: "/operator/system",
    component: lazy(() => import("@/features/operator/SystemPage")),
  }),
];

const workspaceScreens = [
  createRoute({
    ...inWorkspace,
    path: "/",
    beforeLoad: async ({ params }) => {
      const { viewer, supportViews } = await queryClient.ensureQueryData(viewerQuery);
      const organisations = [...(viewer?.organisations ?? []), ...supportViews.filter((view) => view.isOrganisation)];
      const isOrganisation = organisations.some(({ id }) => id === params.tenantId);
      throw redirect({ to: isOrganisation ? "/w/$tenantId/workspaces" : "/w/$tenantId/links", params });
    },
  }),
  createRoute({
    ...inWorkspace,
    path: "links",
    validateSearch: parseLinkView,
    component: lazy(() => import("@/features/links/LinksPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "analytics",
    validateSearch: parseStatsView,
    component: lazy(() => import("@/features/analytics/AnalyticsPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "links/$linkId",
    validateSearch: parseStatsView,
    component: lazy(() => import("@/features/links/LinkPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "billing",
    validateSearch: parseBillingSearch,
    component: lazy(() => import("@/features/billing/BillingPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "billing/receipts/$topUpId",
    component: lazy(() => import("@/features/billing/ReceiptPage")),
  }),
  createRoute({ ...inWorkspace, path: "members", component: lazy(() => import("@/features/members/MembersPage")) }),
  createRoute({
    ...inWorkspace,
    path: "api-keys",
    component: lazy(() => import("@/features/apikeys/ApiKeysPage")),
  }),
  createRoute({ ...inWorkspace, path: "apps", component: lazy(() => import("@/features/apps/AppsPage")) }),
  createRoute({ ...inWorkspace, path: "webhooks", component: lazy(() => import("@/features/webhooks/WebhooksPage")) }),
  createRoute({
    ...inWorkspace,
    path: "webhooks/$webhookId",
    component: lazy(() => import("@/features/webhooks/WebhookPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "audit-log",
    component: lazy(() => import("@/features/audit/AuditLogPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "settings",
    component: lazy(() => import("@/features/workspace/SettingsPage")),
  }),
];

const sharedDomainScreens = [
  createRoute({
    ...inShell,
    path: "/operator/domains",
    component: lazy(() => import("@/features/operator/SharedDomainsPage")),
  }),
  createRoute({
    ...inShell,
    path: "/operator/domains/$domainId",
    component: lazy(() => import("@/features/domains/DomainPage")),
  }),
];

const domainScreens = [
  createRoute({ ...inWorkspace, path: "domains", component: lazy(() => import("@/features/domains/DomainsPage")) }),
  createRoute({
    ...inWorkspace,
    path: "domains/$domainId",
    component: lazy(() => import("@/features/domains/DomainPage")),
  }),
];

const importScreens = [
  createRoute({
    ...inWorkspace,
    path: "links/imports",
    component: lazy(() => import("@/features/imports/ImportsPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "links/imports/$importId",
    component: lazy(() => import("@/features/imports/ImportPage")),
  }),
];

const marketingScreens = [
  createRoute({
    ...inWorkspace,
    path: "analytics/shared",
    component: lazy(() => import("@/features/sharing/SharingPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "campaigns",
    component: lazy(() => import("@/features/campaigns/CampaignsPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "campaigns/new",
    component: lazy(() => import("@/features/campaigns/NewCampaignPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "campaigns/$campaignId",
    validateSearch: parseStatsView,
    component: lazy(() => import("@/features/campaigns/CampaignPage")),
  }),
  createRoute({ ...inWorkspace, path: "print", component: lazy(() => import("@/features/print/PrintPage")) }),
  createRoute({
    ...inWorkspace,
    path: "customers",
    component: lazy(() => import("@/features/conversions/CustomersPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "customers/tracking",
    component: lazy(() => import("@/features/conversions/TrackingPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "customers/$customerId",
    component: lazy(() => import("@/features/conversions/CustomerPage")),
  }),
];

const agencyScreens = [
  createRoute({
    ...inWorkspace,
    path: "workspaces",
    component: lazy(() => import("@/features/organisation/OverviewPage")),
  }),
  createRoute({
    ...inWorkspace,
    path: "sign-in",
    component: lazy(() => import("@/features/organisation/CompanySignInPage")),
  }),
  createRoute({ ...inWorkspace, path: "folders", component: lazy(() => import("@/features/folders/FoldersPage")) }),
  createRoute({
    ...inWorkspace,
    path: "transfers",
    component: lazy(() => import("@/features/transfers/TransfersPage")),
  }),
];

const reviewScreens = [
  createRoute({
    ...inShell,
    path: "/review",
    beforeLoad: () => {
      throw redirect({ to: "/review/cases" });
    },
  }),
  createRoute({
    ...inShell,
    path: "/review/cases",
    validateSearch: parseQueueView,
    component: lazy(() => import("@/features/review/QueuePage")),
  }),
  createRoute({
    ...inShell,
    path: "/review/cases/$caseId",
    validateSearch: parseQueueView,
    component: lazy(() => import("@/features/review/CasePage")),
  }),
  createRoute({ ...inShell, path: "/review/waves", component: lazy(() => import("@/features/review/WavesPage")) }),
  createRoute({ ...inShell, path: "/review/lists", component: lazy(() => import("@/features/review/ListsPage")) }),
  createRoute({
    ...inShell,
    path: "/review/evidence",
    component: lazy(() => import("@/features/review/EvidencePage")),
  }),
];

const routeTree = root.addChildren([
  ...publicScreens,
  home,
  signedIn.addChildren([
    ...personalScreens,
    ...sharedDomainScreens,
    ...reviewScreens,
    workspace.addChildren([
      ...workspaceScreens,
      ...domainScreens,
      ...importScreens,
      ...marketingScreens,
      ...agencyScreens,
    ]),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  defaultPendingMs: 200,
  defaultPendingMinMs: 0,
  defaultPendingComponent: RoutePending,
  defaultErrorComponent: RouteFailure,
  notFoundMode: "root",
  scrollRestoration: true,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
