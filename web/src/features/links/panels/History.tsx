import { Button, Stack, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { queryClient, useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { LinkHistory, LinkRestore, type Version } from "./operations";

type Props = { id: string; canRestore: boolean; onRestored: () => void };

export function History({ id, canRestore, onRestored }: Props) {
  const send = useSend();
  const query = useGraphQuery(LinkHistory, { id });
  const restore = useAction(async (revision: number) => {
    const { linkRestore } = await send(LinkRestore, { id, revision });
    if (linkRestore.userErrors.length === 0) {
      // Whoever is told must find the restored link already loaded.
      await queryClient.invalidateQueries();
      onRestored();
    }
    return linkRestore;
  }, "Version restored");

  return (
    <Stack>
      <Text c="dimmed">Restoring makes a new version, and leaves the password and archiving as they are.</Text>
      <QueryState query={query}>
        {({ link }) => (
          <Rows label="Versions">
            {link?.history.map((version, place) => (
              <Row
                key={version.revision}
                title={
                  <>
                    <Time value={version.at} precise />
                    {version.author && ` · ${version.author}`}
                  </>
                }
                detail={
                  <div data-wide>
                    <Changes {...version} />
                  </div>
                }
              >
                {place === 0 && <Status tone="good">Current</Status>}
                {place > 0 && canRestore && (
                  <Button
                    variant="default"
                    size="xs"
                    loading={restore.isPending && restore.variables === version.revision}
                    onClick={() => restore.isPending || restore.mutate(version.revision)}
                  >
                    Restore
                  </Button>
                )}
              </Row>
            ))}
          </Rows>
        )}
      </QueryState>
    </Stack>
  );
}

export function Changes({ changes, url }: Version) {
  if (changes.length === 0) return `Leads to ${url}`;
  return changes.map(({ field, from, to }) => (
    <Text key={field} inherit style={{ whiteSpace: "pre-wrap" }}>
      <b>{field.charAt(0).toUpperCase() + field.slice(1)}:</b>{" "}
      {from !== null && (
        <>
          <del>{from}</del>
          {`${from}${to}`.includes("\n") ? "\n" : " "}→{" "}
        </>
      )}
      <Text span inherit c="var(--mantine-color-text)">
        {to ?? "none"}
      </Text>
    </Text>
  ));
}
