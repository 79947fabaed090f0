import { ActionIcon, Button, Group, Paper, VisuallyHidden } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import { Check, Copy as CopyIcon } from "lucide-react";
import { useEffect } from "react";
import classes from "./blocks.module.css";

function useCopy(value: string) {
  const { copy, copied, error } = useClipboard({ timeout: 1500 });
  useEffect(() => {
    if (error)
      notifications.show({ color: "red", message: "The browser did not allow copying. Select the text instead." });
  }, [error]);
  return { copied, onClick: () => copy(value), icon: copied ? <Check /> : <CopyIcon /> };
}

export function CopyIconButton({ value, label, size }: { value: string; label: string; size?: number }) {
  const { copied, onClick, icon } = useCopy(value);
  return (
    <ActionIcon onClick={onClick} aria-label={label} size={size} c="dimmed">
      {icon}
      <VisuallyHidden aria-live="polite">{copied && "Copied"}</VisuallyHidden>
    </ActionIcon>
  );
}

type CopyButtonProps = { value: string; label?: string; autoFocus?: boolean };

export function CopyButton({ value, label = "Copy", autoFocus }: CopyButtonProps) {
  const { copied, onClick, icon } = useCopy(value);
  return (
    <Button variant="default" leftSection={icon} onClick={onClick} autoFocus={autoFocus} flex="none">
      {copied ? "Copied" : label}
    </Button>
  );
}

/** Text that must be copied exactly, such as a key. */
export function Copyable({ value, label }: { value: string; label: string }) {
  return (
    <Paper withBorder radius="md" py={6} pl="sm" pr={6} bg="var(--canvas)">
      <Group wrap="nowrap" gap="xs" align="flex-start">
        <code className={classes.secret}>{value}</code>
        <CopyIconButton value={value} label={`Copy ${label}`} />
      </Group>
    </Paper>
  );
}
