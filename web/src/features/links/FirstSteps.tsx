import { Anchor, Box, CloseButton, Group, Stack, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { Circle, CircleCheck } from "lucide-react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Section } from "@/components/Page";
import { count } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";
import { OutsideLink } from "@/shell/Brand";

const Progress = graphql(`
  query FirstSteps($isBilled: Boolean!) {
    tenant { usage { links domains members } stats { clicks } wallet @include(if: $isBilled) { linksLeft } }
  }
`);

/** A new workspace's checklist. It goes when it is done or dismissed. */
export function FirstSteps() {
  const { id, can, isBilled } = useWorkspace();
  const [dismissed, dismiss] = useLocalStorage({
    key: `waypost-first-steps-${id}`,
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const tenant = useGraphQuery(Progress, { isBilled }, { enabled: !dismissed }).data?.tenant;
  if (!tenant || dismissed) return null;
  const { usage, stats, wallet } = tenant;
  const steps = [
    {
      title: "Make a link",
      done: usage.links > 0,
      hint: wallet?.linksLeft ? `Your balance covers ${count(wallet.linksLeft, "link")}.` : "Paste a URL above.",
    },
    { title: "Get its first click", done: stats.clicks > 0, hint: "Open it, or scan its code.", to: "analytics" },
    can("DOMAINS_WRITE") && {
      title: "Use your own domain",
      done: usage.domains > 0,
      hint: "Do this before you print.",
      to: "domains",
    },
    can("MEMBERS_WRITE") && {
      title: "Invite your team",
      done: usage.members > 1,
      hint: "Each gets a role.",
      to: "members",
    },
  ].filter((step) => !!step);
  if (steps.every(({ done }) => done)) return null;
  const guides = (
    <>
      The guides show the way: <OutsideLink href="/manual/first-link">Your first link</OutsideLink> and{" "}
      <OutsideLink href="/manual/from-bitly">Move in from Bitly</OutsideLink>.
    </>
  );
  return (
    <Box mt="xs">
      <Section
        title="First steps"
        description={guides}
        actions={<CloseButton aria-label="Dismiss the first steps" onClick={() => dismiss(true)} />}
      >
        <Stack component="ul" aria-label="First steps" gap="xs" m={0} p={0}>
          {steps.map(({ title, done, hint, to }) => (
            <Group key={title} component="li" gap="xs" wrap="nowrap">
              {done ? (
                <CircleCheck role="img" aria-label="Done" color="var(--good)" />
              ) : (
                <Circle color="var(--mantine-color-dimmed)" />
              )}
              <Text c="dimmed">
                {to && !done ? (
                  <Anchor component={Link} to={`/w/${id}/${to}`} fw={550} underline="always">
                    {title}
                  </Anchor>
                ) : (
                  <Text span fw={550} c={done ? undefined : "var(--mantine-color-text)"}>
                    {title}
                  </Text>
                )}
                {!done && ` · ${hint}`}
              </Text>
            </Group>
          ))}
        </Stack>
      </Section>
    </Box>
  );
}
