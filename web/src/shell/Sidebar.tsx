import { Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useService, useViewer } from "@/api/viewer";
import { isBilled } from "@/features/billing/wallet";
import { useCurrentMembership, workspaceQuery } from "@/features/workspace/current";
import { Logo, ServiceLinks } from "./Brand";
import { type NavItem, navigation } from "./navigation";
import classes from "./shell.module.css";
import { UserMenu } from "./UserMenu";
import { WorkspaceSwitcher } from "./WorkspaceSwitcher";

export function Sidebar() {
  const { platformRole } = useViewer();
  const tenantId = useCurrentMembership()?.id;
  const { name } = useService();
  const tenant = useQuery({ ...workspaceQuery(tenantId), enabled: !!tenantId }).data?.tenant;
  const allowed = (item: NavItem) =>
    "scope" in item
      ? tenant?.scopes.includes(item.scope) && (!item.onlyIfBilled || isBilled(tenant.wallet))
      : platformRole && item.platformRoles.includes(platformRole);
  const groups = navigation
    .map(({ heading, items }) => ({ heading, items: items.filter(allowed) }))
    .filter(({ items }) => items.length > 0);

  return (
    <Stack h="100%">
      <WorkspaceSwitcher />
      <Stack component="nav" aria-label="Main" gap="lg" className={classes.nav}>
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
      <Stack gap={4} px={10}>
        <Group gap={8} wrap="nowrap">
          <Logo size={20} />
          <Text fw={600} truncate>
            {name}
          </Text>
        </Group>
        <ServiceLinks />
      </Stack>
      <UserMenu />
    </Stack>
  );
}
