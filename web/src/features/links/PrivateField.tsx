import { Checkbox, type CheckboxProps } from "@mantine/core";

export function PrivateField(props: CheckboxProps) {
  return (
    <Checkbox
      label="Private"
      description="We never open the destination. Use it for one-time URLs, such as sign-in links."
      {...props}
    />
  );
}
