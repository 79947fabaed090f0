import { useQuery } from "@tanstack/react-query";
import type { LinkProps } from "@tanstack/react-router";
import {
  Activity,
  Archive,
  ArrowLeftRight,
  Banknote,
  Blocks,
  Building2,
  ChartLine,
  Fingerprint,
  Folder,
  Globe,
  Inbox,
  KeyRound,
  Link2,
  ListChecks,
  type LucideIcon,
  Megaphone,
  Printer,
  ScrollText,
  Settings,
  ShieldCheck,
  Tags,
  UserRound,
  Users,
  Wallet,
  Waves,
  Webhook,
} from "lucide-react";
import type { PlatformRole, Scope } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { useCurrentMembership, workspaceQuery } from "@/features/workspace/current";

/** An item is shown to those who have its `scope` in the workspace, or one of its `platformRoles`. */
type NavItem = { label: string; to: NonNullable<LinkProps["to"]>; icon: LucideIcon } & (
  | { scope: Scope; onlyIf?: "billed" | "organisation" | "workspace" }
  | { platformRoles: PlatformRole[] }
);

const reviewers: PlatformRole[] = ["ANALYST", "OPERATOR"];

const navigation: { heading?: string; items: NavItem[] }[] = [
  {
    items: [
      {
        label: "Workspaces",
        to: "/w/$tenantId/workspaces",
        icon: Building2,
        scope: "MEMBERS_READ",
        onlyIf: "organisation",
      },
      { label: "Links", to: "/w/$tenantId/links", icon: Link2, scope: "LINKS_READ" },
      { label: "Campaigns", to: "/w/$tenantId/campaigns", icon: Megaphone, scope: "LINKS_READ" },
      { label: "Print", to: "/w/$tenantId/print", icon: Printer, scope: "LINKS_READ" },
      { label: "Analytics", to: "/w/$tenantId/analytics", icon: ChartLine, scope: "ANALYTICS_READ" },
      { label: "Customers", to: "/w/$tenantId/customers", icon: UserRound, scope: "ANALYTICS_READ" },
    ],
  },
  {
    heading: "Workspace",
    items: [
      { label: "Domains", to: "/w/$tenantId/domains", icon: Globe, scope: "DOMAINS_WRITE" },
      { label: "Folders", to: "/w/$tenantId/folders", icon: Folder, scope: "SETTINGS_WRITE", onlyIf: "workspace" },
      {
        label: "Transfers",
        to: "/w/$tenantId/transfers",
        icon: ArrowLeftRight,
        scope: "SETTINGS_WRITE",
        onlyIf: "workspace",
      },
      { label: "Sign-in", to: "/w/$tenantId/sign-in", icon: Fingerprint, scope: "KEYS_READ", onlyIf: "organisation" },
      { label: "Members", to: "/w/$tenantId/members", icon: Users, scope: "MEMBERS_READ" },
      { label: "Billing", to: "/w/$tenantId/billing", icon: Wallet, scope: "WALLET_READ", onlyIf: "billed" },
      { label: "API keys", to: "/w/$tenantId/api-keys", icon: KeyRound, scope: "KEYS_READ" },
      { label: "Connected apps", to: "/w/$tenantId/apps", icon: Blocks, scope: "MEMBERS_READ", onlyIf: "workspace" },
      { label: "Webhooks", to: "/w/$tenantId/webhooks", icon: Webhook, scope: "WEBHOOKS_READ" },
      { label: "Audit log", to: "/w/$tenantId/audit-log", icon: ScrollText, scope: "AUDIT_READ" },
      // Every member can leave from here.
      { label: "Settings", to: "/w/$tenantId/settings", icon: Settings, scope: "MEMBERS_READ" },
    ],
  },
  {
    heading: "Review",
    items: [
      { label: "Queue", to: "/review/cases", icon: Inbox, platformRoles: reviewers },
      { label: "Waves", to: "/review/waves", icon: Waves, platformRoles: reviewers },
      { label: "Lists and feeds", to: "/review/lists", icon: ListChecks, platformRoles: reviewers },
      { label: "Evidence", to: "/review/evidence", icon: Archive, platformRoles: reviewers },
    ],
  },
  {
    heading: "Platform",
    items: [
      { label: "Tenants", to: "/operator/tenants", icon: Building2, platformRoles: ["OPERATOR"] },
      { label: "Revenue", to: "/operator/revenue", icon: Banknote, platformRoles: ["OPERATOR"] },
      { label: "Prices", to: "/operator/prices", icon: Tags, platformRoles: ["OPERATOR"] },
      { label: "Staff", to: "/operator/staff", icon: ShieldCheck, platformRoles: ["OPERATOR"] },
      { label: "Shared domains", to: "/operator/domains", icon: Globe, platformRoles: ["OPERATOR"] },
      { label: "System", to: "/operator/system", icon: Activity, platformRoles: ["OPERATOR"] },
    ],
  },
];

/** The screens that this person can open, each with its address. */
export function useNavigation() {
  const { platformRole } = useViewer();
  const tenantId = useCurrentMembership()?.id;
  const tenant = useQuery({ ...workspaceQuery(tenantId), enabled: !!tenantId }).data?.tenant;
  const is = { billed: tenant?.isBilled, organisation: tenant?.isOrganisation, workspace: !tenant?.isOrganisation };
  const allowed = (item: NavItem) =>
    "scope" in item
      ? tenant?.scopes.includes(item.scope) && (!item.onlyIf || is[item.onlyIf])
      : platformRole && item.platformRoles.includes(platformRole);
  return navigation
    .map(({ heading, items }) => ({
      heading: heading === "Workspace" && is.organisation ? "Organisation" : heading,
      items: items.filter(allowed).map((item) => ({ ...item, to: item.to.replace("$tenantId", tenantId ?? "") })),
    }))
    .filter(({ items }) => items.length > 0);
}
