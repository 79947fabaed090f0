import { Button, Code, Group, Stack, Text } from "@mantine/core";
import { History as HistoryIcon, Route } from "lucide-react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { CopyIconButton } from "@/components/Copy";
import { DialogButton } from "@/components/Dialog";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { readable, shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import type { LinkDetail } from "../operations";
import { TagLinks } from "../TagLinks";
import { Explain } from "./Explain";
import { History } from "./History";
import { LinkArchive, LinkOverview } from "./operations";

const useOverview = (id: string) => useGraphQuery(LinkOverview, { id }).data?.link;

type Props = { link: LinkDetail; canRestore: boolean; onRestored: () => void };

/** What the team wrote about a link, and its tools. */
export function Overview({ link, canRestore, onRestored }: Props) {
  const about = useOverview(link.id);
  const preview = `${link.shortUrl}+`;
  return (
    <>
      {link.state === "SCHEDULED" && about?.startsAt && (
        <Notice tone="warn">
          This link starts on <Time value={about.startsAt} precise />. Until then, visitors get 404.
        </Notice>
      )}
      {about?.archived && <Notice tone="plain">This link is archived. That changes nothing for its visitors.</Notice>}
      <section aria-label="Overview">
        <Group gap="sm" align="flex-start">
          <Stack gap={4} flex="1 1 16rem" miw={0} style={{ overflowWrap: "anywhere" }}>
            {link.private ? (
              <Text c="dimmed">A private link has no preview page.</Text>
            ) : (
              <Group gap={4} wrap="nowrap">
                <Text c="dimmed">Preview page: {shortName(preview)}</Text>
                <CopyIconButton value={readable(preview)} label="Copy the preview address" />
              </Group>
            )}
            {about && about.origin !== "APP" && (
              <Text c="dimmed">{about.origin === "KEY" ? "Made by a program" : "Imported"}</Text>
            )}
            {about?.externalId && (
              <Text c="dimmed">
                External ID: <Code>{about.externalId}</Code>
              </Text>
            )}
            {about?.metadata && (
              <Text c="dimmed">
                Metadata: <Code>{JSON.stringify(about.metadata)}</Code>
              </Text>
            )}
            {about?.notes && <Text style={{ whiteSpace: "pre-wrap" }}>{about.notes}</Text>}
            {about && <TagLinks tags={about.tags} view={{ shelf: about.archived ? "archived" : undefined }} />}
          </Stack>
          <Group gap={6}>
            <DialogButton
              label="Explain"
              title="Explain this redirect"
              size="xl"
              button={{ size: "xs", leftSection: <Route /> }}
            >
              {() => <Explain id={link.id} />}
            </DialogButton>
            <DialogButton
              label="History"
              title="History"
              size="xl"
              button={{ size: "xs", leftSection: <HistoryIcon /> }}
            >
              {() => <History id={link.id} canRestore={canRestore} onRestored={onRestored} />}
            </DialogButton>
          </Group>
        </Group>
      </section>
    </>
  );
}

export function Archiving({ id }: { id: string }) {
  const send = useSend();
  const about = useOverview(id);
  const archive = useAction(async () => (await send(LinkArchive, { id, archived: true })).linkUpdate, "Link archived");
  const unarchive = useAction(
    async () => (await send(LinkArchive, { id, archived: false })).linkUpdate,
    "Link unarchived",
  );
  if (!about) return null;
  const [verb, action, description] = about.archived
    ? (["Unarchive", unarchive, "Puts the link back in the main list."] as const)
    : (["Archive", archive, "Takes the link out of the main list. It keeps redirecting."] as const);
  const button = (
    <Button variant="default" loading={action.isPending} onClick={() => action.mutate()}>
      {verb}
    </Button>
  );
  return <Section title={`${verb} link`} description={description} actions={button} />;
}
