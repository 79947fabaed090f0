import type { Scope } from "@/api/graphql";

export const scopeLabels: Record<Scope, string> = {
  LINKS_READ: "Read links",
  LINKS_WRITE: "Change links",
  DOMAINS_WRITE: "Manage domains",
  ANALYTICS_READ: "Read clicks",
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
