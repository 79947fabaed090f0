import { Group, Kbd, Stack, Text, UnstyledButton } from "@mantine/core";
import { spotlight } from "@mantine/spotlight";
import { Link } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { useService } from "@/api/viewer";
import { Logo, ServiceLinks } from "./Brand";
import { useNavigation } from "./navigation";
import classes from "./shell.module.css";
import { UserMenu } from "./UserMenu";
import { WorkspaceSwitcher } from "./WorkspaceSwitcher";

export function Sidebar() {
  const { name } = useService();
  const groups = useNavigation();

  return (
    <Stack h="100%">
      <Stack gap={2}>
        <WorkspaceSwitcher />
        <UnstyledButton className={classes.item} onClick={spotlight.open} aria-keyshortcuts="Control+K Meta+K">
          <Search />
          Go to…
          <Kbd size="xs" ml="auto" visibleFrom="md" aria-hidden>
            Ctrl K
          </Kbd>
        </UnstyledButton>
      </Stack>
      <Stack component="nav" aria-label="Main" gap="lg" className={classes.nav}>
        {groups.map(({ heading, items }) => (
          <Stack key={heading ?? ""} gap={2}>
            {heading && (
              <Text size="xs" c="dimmed" fw={500} px={10} mb={4}>
                {heading}
              </Text>
            )}
            {items.map(({ label, to, icon: Icon }) => (
              <Link key={label} to={to} className={`${classes.item} mantine-focus-auto`}>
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
