import type { Scope } from "@/api/graphql";

export const scopeLabels: Record<Scope, string> = {
  LINKS_READ: "Read links",
  LINKS_WRITE: "Change links",
  DOMAINS_WRITE: "Manage domains",
  ANALYTICS_READ: "Read clicks and sales",
  CONVERSIONS_WRITE: "Report conversions",
  WALLET_READ: "Read the wallet",
  WALLET_WRITE: "Top up the wallet",
  MEMBERS_READ: "List members",
  MEMBERS_WRITE: "Manage members",
  KEYS_READ: "List API keys",
  KEYS_WRITE: "Manage API keys",
  WEBHOOKS_READ: "Read webhooks",
  WEBHOOKS_WRITE: "Manage webhooks",
  AUDIT_READ: "Read the audit log",
  SETTINGS_WRITE: "Change settings",
  OWNERSHIP_WRITE: "Act as an owner",
};

export const allScopes = Object.keys(scopeLabels) as Scope[];

const inPayloads: Scope[] = ["LINKS_READ", "ANALYTICS_READ", "WALLET_READ"];

/** What comes with a permission, since its answers reveal as much. */
const brings: Partial<Record<Scope, Scope[]>> = {
  LINKS_WRITE: ["LINKS_READ"],
  WEBHOOKS_READ: inPayloads,
  WEBHOOKS_WRITE: ["WEBHOOKS_READ", ...inPayloads],
};

/** The chosen permission that brings this one, if any does. */
export const broughtBy = (scope: Scope, chosen: Scope[]) => chosen.find((other) => brings[other]?.includes(scope));

/** Those of the scopes that a real key, or a test key, can have. */
export const offered = (scopes: Scope[], test: boolean) =>
  scopes.filter((scope) => !test || /^(LINKS|ANALYTICS|CONVERSIONS|WEBHOOKS|WALLET_READ)/.test(scope));
