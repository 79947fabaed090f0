import { Radio, type RadioGroupProps, Stack } from "@mantine/core";
import { useWorkspace } from "@/features/workspace/current";
import { roles } from "./roles";

/** Offers the roles that the viewer may grant. */
export function RoleField(props: Omit<RadioGroupProps, "children">) {
  const { can } = useWorkspace();
  return (
    <Radio.Group label="Role" {...props}>
      <Stack gap="sm" my={6}>
        {Object.entries(roles)
          .filter(([role]) => role !== "OWNER" || can("OWNERSHIP_WRITE"))
          .map(([role, text]) => (
            <Radio key={role} value={role} {...text} />
          ))}
      </Stack>
    </Radio.Group>
  );
}
