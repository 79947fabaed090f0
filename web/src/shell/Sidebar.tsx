import { Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useViewer } from "@/api/viewer";
import { useCurrentMembership, workspaceQuery } from "@/features/workspace/current";
import { type NavItem, navigation } from "./navigation";
import classes from "./shell.module.css";
import { UserMenu } from "./UserMenu";
import { WorkspaceSwitcher } from "./WorkspaceSwitcher";

export function Sidebar() {
  const { platformRole } = useViewer();
  const tenantId = useCurrentMembership()?.id;
  const scopes = useQuery({ ...workspaceQuery(tenantId), enabled: !!tenantId }).data?.tenant.scopes;
  const allowed = (item: NavItem) =>
    "scope" in item ? scopes?.includes(item.scope) : platformRole && item.platformRoles.includes(platformRole);
  const groups = navigation
    .map(({ heading, items }) => ({ heading, items: items.filter(allowed) }))
    .filter(({ items }) => items.length > 0);

  return (
    <Stack h="100%">
      <WorkspaceSwitcher />
      <Stack component="nav" aria-label="Main" flex={1} gap="lg">
        {groups.map(({ heading, items }) => (
          <Stack key={heading ?? ""} gap={2}>
            {heading && (
              <Text size="xs" c="dimmed" fw={500} px={10} mb={4}>
                {heading}
              </Text>
            )}
            {items.map(({ label, to, icon: Icon }) => (
              <Link
                key={label}
                to={to.replace("$tenantId", tenantId ?? "")}
                className={`${classes.item} mantine-focus-auto`}
              >
                <Icon />
                {label}
              </Link>
            ))}
          </Stack>
        ))}
      </Stack>
      <UserMenu />
    </Stack>
  );
}
