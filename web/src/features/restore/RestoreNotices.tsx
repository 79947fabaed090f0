import { Checkbox, Code, Stack, Text } from "@mantine/core";
import { Fragment } from "react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Notice } from "@/components/Notice";

const BackupAlarms = graphql("query BackupAlarms { backupStatus { alarms } }");
const HeldCredentials = graphql("query HeldCredentials { heldCredentials { id kind name } }");
const HeldCredentialsConfirm = graphql(
  "mutation HeldCredentialsConfirm($ids: [ID!]!) { heldCredentialsConfirm(ids: $ids) { userErrors { ...Problem } } }",
  [Problem],
);

type Held = ResultOf<typeof HeldCredentials>["heldCredentials"];

const kindLabels: Record<Held[number]["kind"], string> = {
  KEY: "API key",
  MEMBER: "Member",
  SHARE: "Shared statistics",
  WEBHOOK: "Webhook",
};

/** Above every screen, since what waits after a restore is easily missed anywhere else. */
export function RestoreNotices() {
  const enabled = useViewer().platformRole === "OPERATOR";
  const alarms = useGraphQuery(BackupAlarms, {}, { enabled, refetchInterval: 30_000 }).data?.backupStatus.alarms ?? [];
  const held = useGraphQuery(HeldCredentials, {}).data?.heldCredentials ?? [];
  if (alarms.length + held.length === 0) return null;

  const review = (
    <DialogButton label="Review" title="Confirm what should still work" size="lg">
      {(close) => <Confirm held={held} close={close} />}
    </DialogButton>
  );
  return (
    <Stack gap="xs" mb="lg">
      {alarms.map((alarm) => (
        <Notice key={alarm} tone="warn">
          <WithCommands text={alarm} />
        </Notice>
      ))}
      {held.length > 0 && (
        <Notice tone="warn" action={review}>
          The service was restored from a backup. Some API keys, webhooks, members or shared pages do not work until you
          confirm them.
        </Notice>
      )}
    </Stack>
  );
}

function WithCommands({ text }: { text: string }) {
  return [...text.matchAll(/([^`]*)(?:`([^`]*)`|$)/g)].map((match) => (
    <Fragment key={match.index}>
      {match[1]}
      {match[2] && <Code>{match[2]}</Code>}
    </Fragment>
  ));
}

function Confirm({ held, close }: { held: Held; close: () => void }) {
  const send = useSend();
  return (
    <DialogForm
      initialValues={{ ids: [] as string[] }}
      submit={async ({ ids }) => (await send(HeldCredentialsConfirm, { ids })).heldCredentialsConfirm}
      done="Confirmed."
      action="Confirm"
      close={close}
    >
      {(form) => (
        <>
          <Text>
            The backup may hold things that you withdrew after it was taken. Tick only those that should work. Revoke or
            remove the rest on their own screens.
          </Text>
          <Checkbox.Group aria-label="Waiting for you" {...form.field("ids")}>
            <Stack gap="xs" my={6} style={{ overflowWrap: "anywhere" }}>
              {held.map(({ id, kind, name }) => (
                <Checkbox key={id} value={id} label={name} description={kindLabels[kind]} radius="sm" />
              ))}
            </Stack>
          </Checkbox.Group>
        </>
      )}
    </DialogForm>
  );
}
