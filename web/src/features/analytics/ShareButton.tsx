import { Button, Group, Stack, Text } from "@mantine/core";
import { Share2 } from "lucide-react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { DialogButton } from "@/components/Dialog";
import { QueryState } from "@/components/QueryState";
import { useAction } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";
import { StatsShare, StatsShareCreate, StatsShareRevoke } from "./operations";

/** With no link, it shares the whole workspace's figures. */
type Props = { linkId?: string };

export function ShareButton({ linkId }: Props) {
  if (!useWorkspace().can("SETTINGS_WRITE")) return null;
  return (
    <DialogButton label="Share" title="Share these figures" button={{ leftSection: <Share2 /> }}>
      {() => <Sharing linkId={linkId} />}
    </DialogButton>
  );
}

function Sharing({ linkId }: Props) {
  const send = useSend();
  const query = useGraphQuery(StatsShare, { linkId });
  const create = useAction(async () => (await send(StatsShareCreate, { linkId })).statsShareCreate, "Sharing started");
  const revoke = useAction(async () => (await send(StatsShareRevoke, { linkId })).statsShareRevoke, "Sharing stopped");
  return (
    <Stack>
      <Text>
        Anyone with the address can read the figures of {linkId ? "this link" : "the whole workspace, on every domain"},
        for any range and without signing in. They see no titles, destinations or single clicks.
      </Text>
      <QueryState query={query}>
        {({ statsShare: url }) =>
          url ? (
            <>
              <Copyable value={url} label="the address" />
              <Text c="dimmed">If you stop sharing, this address never works again.</Text>
              <Group justify="flex-end" gap="xs">
                <Button
                  variant="default"
                  c="var(--mantine-color-error)"
                  loading={revoke.isPending}
                  onClick={() => revoke.mutate()}
                >
                  Stop sharing
                </Button>
                <Button component="a" href={url} target="_blank" rel="noreferrer" variant="default">
                  Open
                </Button>
              </Group>
            </>
          ) : (
            <Button ml="auto" loading={create.isPending} onClick={() => create.mutate()}>
              Create an address
            </Button>
          )
        }
      </QueryState>
    </Stack>
  );
}
