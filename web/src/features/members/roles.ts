import type { Role } from "@/api/graphql";

export const roles: Record<Role, { label: string; description: string }> = {
  VIEWER: { label: "Viewer", description: "Reads links and their clicks." },
  MEMBER: { label: "Member", description: "Makes and changes links." },
  ADMIN: { label: "Admin", description: "Manages links, members, API keys and settings." },
  OWNER: { label: "Owner", description: "Does everything, including deleting the workspace." },
};
