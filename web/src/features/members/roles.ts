import type { Role } from "@/api/graphql";

export const roles: Record<Role, { label: string; description: string }> = {
  VIEWER: { label: "Viewer", description: "Reads links and their clicks, the wallet and the list of members." },
  MEMBER: { label: "Member", description: "Also makes and changes links." },
  ADMIN: { label: "Admin", description: "Also manages members, domains, API keys, webhooks, payments and settings." },
  OWNER: { label: "Owner", description: "Does everything, including deleting the workspace." },
};
