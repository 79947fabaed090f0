import { Box, Group, Image, PasswordInput, Stack, Text } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Page } from "@/components/Page";
import { shortName } from "@/components/shortUrls";
import { Dashboard } from "@/features/analytics/Dashboard";
import { SharedCsv, SharedPage, SharedStats } from "@/features/analytics/operations";
import { SourceContext } from "@/features/analytics/source";
import type { ChartQuestion } from "@/features/analytics/view";
import { Logo, ServiceLinks } from "@/shell/Brand";
import { PublicPage } from "@/shell/PublicPage";

const StatsShareUnlock = graphql(
  `
  mutation StatsShareUnlock($token: String!, $password: String!) {
    statsShareUnlock(token: $token, password: $password) { pass userErrors { ...Problem } }
  }
`,
  [Problem],
);

export default function SharedStatsPage() {
  const { token } = useParams({ from: "/stats/$token" });
  const [pass, setPass] = useSessionStorage({ key: `pass ${token}`, defaultValue: "", getInitialValueInEffect: false });
  const service = useService();
  const key = { token, pass };
  const page = useSuspenseQuery(graphQuery(SharedPage, key));
  const shared = page.data.sharedStats;
  if (!shared) {
    return (
      <PublicPage
        title="These figures are not shared"
        description="Their owner has stopped sharing them, or the address is incomplete. Ask for a new one."
      />
    );
  }
  if (shared.locked) return <Unlock token={token} onPass={setPass} />;
  const { ofLink, timeZone, narrowing, withConversions: converting, branding } = shared;

  async function read(question: ChartQuestion) {
    // It may have been revoked or changed while the page was open.
    const { sharedStats } = await send(SharedStats, { ...key, converting, ...question }).catch(async (error) => {
      await page.refetch();
      throw error;
    });
    if (!sharedStats) await page.refetch();
    return sharedStats?.stats;
  }

  return (
    <Stack component="main" maw={992} mx="auto" px="md" py="xl" gap="lg">
      {branding.colour && <Box h={6} bg={branding.colour} bdrs="sm" />}
      {branding.logo ? (
        <Image src={branding.logo} alt="Logo" h={48} w="auto" maw={224} fit="contain" mr="auto" />
      ) : (
        <Group gap="xs">
          <Logo size={24} />
          <Text fw={600}>{service.name}</Text>
        </Group>
      )}
      <Page
        title={ofLink ? shortName(shared.title) : shared.title}
        description={`Shared analytics, read-only.${narrowing.length > 0 ? ` Only ${narrowing.join("; ")}.` : ""}`}
      >
        <SourceContext value={{ timeZone, converting, shared: key }}>
          <Dashboard
            subject={`shared ${token} ${converting}`}
            name="shared"
            timeZone={timeZone}
            ofLink={ofLink}
            read={read}
            readCsv={async (question) => (await send(SharedCsv, { ...key, ...question })).sharedStats?.stats.csv}
          />
        </SourceContext>
      </Page>
      <ServiceLinks />
    </Stack>
  );
}

function Unlock({ token, onPass }: { token: string; onPass: (pass: string) => void }) {
  const form = useActionForm({
    initialValues: { password: "" },
    submit: async ({ password }) => (await send(StatsShareUnlock, { token, password })).statsShareUnlock,
    // A page whose password has just been removed gives none, and must still be asked for again.
    onSuccess: ({ pass }) => onPass(pass ?? "none"),
  });
  return (
    <PublicPage title="These figures need a password" description="Whoever shared them can give it to you.">
      <Form form={form}>
        <PasswordInput label="Password" autoComplete="off" autoFocus {...form.field("password")} />
        <Submit form={form}>Show the figures</Submit>
      </Form>
    </PublicPage>
  );
}
