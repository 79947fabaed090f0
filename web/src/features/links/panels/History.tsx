import { Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSend, useTenantId } from "@/api/client";
import { graphQuery, readAgain, useGraphQuery } from "@/api/queries";
import { Changes } from "@/components/Changes";
import { DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { LinkHistory, LinkRestore, RestorePreview, type Version } from "./operations";

type Props = { id: string; canRestore: boolean; onRestored: () => void };

export function History({ id, canRestore, onRestored }: Props) {
  const query = useGraphQuery(LinkHistory, { id });
  const [chosen, choose] = useState<Version>();
  if (chosen) return <Restore id={id} version={chosen} onRestored={onRestored} close={() => choose(undefined)} />;
  return (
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
                  {version.changes.length > 0 ? <Changes changes={version.changes} /> : `Leads to ${version.url}`}
                </div>
              }
            >
              {place === 0 && <Status tone="good">Current</Status>}
              {place > 0 && canRestore && (
                <Button variant="default" size="xs" onClick={() => choose(version)}>
                  Restore
                </Button>
              )}
            </Row>
          ))}
        </Rows>
      )}
    </QueryState>
  );
}

type RestoreProps = Omit<Props, "canRestore"> & { version: Version; close: () => void };

function Restore({ id, version: { revision, at }, onRestored, close }: RestoreProps) {
  const send = useSend();
  const query = useQuery({ ...graphQuery(RestorePreview, { id, revision }, useTenantId()), gcTime: 0 });
  return (
    <QueryState query={query}>
      {({ link }) => (
        <DialogForm
          initialValues={{}}
          submit={async () => (await send(LinkRestore, { id, revision })).linkRestore}
          onSuccess={async () => {
            // Whoever is told must find the restored link already loaded.
            await readAgain(["link"]);
            onRestored();
            close();
          }}
          action="Restore this version"
          done="Version restored"
          close={close}
        >
          {() => (
            <Stack gap="xs" fz="sm">
              <Text fw={550}>
                Going back to <Time value={at} precise /> changes {link?.restorePreview.length ? "this:" : "nothing."}
              </Text>
              <Changes changes={link?.restorePreview ?? []} />
              <Text c="dimmed">
                The password, privacy and archiving stay as they are, and any unsaved edit on this page is dropped. The
                present version stays in the history.
              </Text>
            </Stack>
          )}
        </DialogForm>
      )}
    </QueryState>
  );
}
