import { Button, Group, Text } from "@mantine/core";
import { useBlocker } from "@tanstack/react-router";
import { Dialog } from "./Dialog";

/** While it is mounted, leaving the screen asks first. */
export function LeaveGuard() {
  const { status, proceed, reset } = useBlocker({
    shouldBlockFn: ({ current, next }) => current.pathname !== next.pathname,
    withResolver: true,
  });
  return (
    <Dialog opened={status === "blocked"} onClose={() => reset?.()} title="Leave without saving?">
      <Text>What you changed here has not been saved.</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" onClick={reset} data-autofocus>
          Keep editing
        </Button>
        <Button color="red" onClick={proceed}>
          Discard changes
        </Button>
      </Group>
    </Dialog>
  );
}
