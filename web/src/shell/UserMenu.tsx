import { Box, Menu, Text, UnstyledButton, useMantineColorScheme } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Braces, Check, LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { useViewer } from "@/api/viewer";
import { initial, Tile } from "@/components/Rows";
import { useSignOut } from "@/features/auth/session";
import classes from "./shell.module.css";

const schemes = [
  { value: "light", label: "Light", icon: <Sun /> },
  { value: "dark", label: "Dark", icon: <Moon /> },
  { value: "auto", label: "System", icon: <Monitor /> },
] as const;

export function UserMenu() {
  const { name, email } = useViewer();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  const signOut = useSignOut();
  return (
    <Menu width="target" position="top-start">
      <Menu.Target>
        <UnstyledButton className={classes.item}>
          <Tile>{initial(name)}</Tile>
          <Box component="span" miw={0}>
            <Text component="span" display="block" fw={500} truncate>
              {name}
            </Text>
            <Text component="span" display="block" size="xs" c="dimmed" truncate>
              {email}
            </Text>
          </Box>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/account" leftSection={<UserRound />}>
          Account
        </Menu.Item>
        <Menu.Item component="a" href="/graphiql" target="_blank" leftSection={<Braces />}>
          API explorer
        </Menu.Item>
        <Menu.Divider />
        {schemes.map(({ value, label, icon }) => (
          <Menu.Item
            key={value}
            leftSection={icon}
            rightSection={value === colorScheme && <Check />}
            onClick={() => setColorScheme(value)}
          >
            {label} theme
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut />} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
