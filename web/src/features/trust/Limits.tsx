import { Group, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { count } from "@/components/text";
import { MessageField } from "@/features/abuse/fields";
import { useWorkspace } from "@/features/workspace/current";
import { StandingSection } from "./StandingSection";
import { type Standing, useStanding } from "./standing";

const TrustRequest = graphql(
  `mutation TrustRequest($message: String!) { trustRequest(message: $message) { userErrors { ...Problem } } }`,
  [Problem],
);

/** The workspace's standing, for its settings. */
export function OwnStanding() {
  const standing = useStanding();
  return standing && <StandingSection standing={standing} actions={<AskForMore standing={standing} size="sm" />} />;
}

/** The line under the form for a new link, where the workspace is not trusted. */
export function DailyLimit({ standing }: { standing: Standing }) {
  const { dailyLinks, linksToday } = standing;
  if (dailyLinks === null) return null;
  return (
    <Group gap="xs">
      <Text size="xs" c={linksToday >= dailyLinks ? "var(--mantine-color-error)" : "dimmed"}>
        {linksToday.toLocaleString()} of {count(dailyLinks, "link")} today
      </Text>
      <AskForMore standing={standing} size="compact-xs" />
    </Group>
  );
}

export function PausedNotice() {
  const standing = useStanding();
  if (!standing?.paused || standing.trusted) return null;
  return (
    <Notice tone="warn">
      Making and editing links {standing.trustedOnOwnDomains && "on shared domains "}is paused for workspaces that are
      not yet trusted. Your links still work, and you can deactivate or delete them.
    </Notice>
  );
}

function AskForMore({ standing, size }: { standing: Standing; size: "sm" | "compact-xs" }) {
  const send = useSend();
  const { can, suspended } = useWorkspace();
  if (standing.trusted || suspended || !can("LINKS_WRITE")) return null;
  if (standing.requested) return <Status tone="warn">Request sent</Status>;
  return (
    <DialogButton label="Ask for more" title="Ask for a higher limit" button={{ size }}>
      {(close) => (
        <DialogForm
          initialValues={{ message: "" }}
          submit={async (values) => (await send(TrustRequest, values)).trustRequest}
          action="Send request"
          done="An analyst will read your request"
          close={close}
        >
          {(form) => (
            <MessageField
              label="What are your links for?"
              description="Say who you are, where the links lead and how you share them."
              data-autofocus
              {...form.field("message")}
            />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
