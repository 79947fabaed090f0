import { Avatar, Menu, Text, UnstyledButton } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { Building2, Check, ChevronsUpDown, Plus } from "lucide-react";
import { useService } from "@/api/viewer";
import { initial } from "@/components/Rows";
import { useCurrentMembership, usePlaces } from "@/features/workspace/current";
import classes from "./shell.module.css";

export function WorkspaceSwitcher() {
  const workspaces = usePlaces();
  const current = useCurrentMembership();
  const service = useService();
  const navigate = useNavigate();
  const name = current?.name ?? "No workspace";
  return (
    <Menu width="target" position="bottom-start">
      <Menu.Target>
        <UnstyledButton className={classes.item} aria-label={`${name}: switch workspace`}>
          <Avatar
            size={26}
            radius={7}
            variant="filled"
            color="brand"
            aria-hidden
            styles={{ placeholder: { fontSize: 13 } }}
          >
            {initial(current?.name ?? service.name)}
          </Avatar>
          <Text component="span" fw={600} truncate flex={1}>
            {name}
          </Text>
          <ChevronsUpDown />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown mah="70dvh" style={{ overflowY: "auto" }}>
        {workspaces.map(({ id, name, isOrganisation }) => (
          <Menu.Item
            key={id}
            leftSection={isOrganisation && <Building2 />}
            rightSection={id === current?.id && <Check />}
            onClick={() => navigate({ to: "/w/$tenantId", params: { tenantId: id } })}
          >
            <Text component="span" lineClamp={1}>
              {name}
            </Text>
          </Menu.Item>
        ))}
        {workspaces.length > 0 && <Menu.Divider />}
        <Menu.Item leftSection={<Plus />} onClick={() => navigate({ to: "/new-workspace" })}>
          Create workspace
        </Menu.Item>
        <Menu.Item leftSection={<Plus />} onClick={() => navigate({ to: "/new-organisation" })}>
          Create organisation
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
