import { Group, Stack, Text } from "@mantine/core";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { Page } from "@/components/Page";
import { shortName } from "@/components/shortUrls";
import { Logo, ServiceLinks } from "@/shell/Brand";
import { PublicPage } from "@/shell/PublicPage";
import { Dashboard } from "./Dashboard";
import { SharedCsv, SharedPage, SharedStats } from "./operations";
import type { ChartQuestion } from "./view";

export default function SharedStatsPage() {
  const { token } = useParams({ from: "/stats/$token" });
  const service = useService();
  const page = useSuspenseQuery(graphQuery(SharedPage, { token }));
  const shared = page.data.sharedStats;
  if (!shared) {
    return (
      <PublicPage
        title="These figures are not shared"
        description="Their owner has stopped sharing them, or the address is incomplete. Ask for a new one."
      />
    );
  }

  async function read(question: ChartQuestion) {
    const { sharedStats } = await send(SharedStats, { token, ...question });
    // It was revoked while the page was open.
    if (!sharedStats) await page.refetch();
    return sharedStats?.stats;
  }

  return (
    <Stack component="main" maw={992} mx="auto" px="md" py="xl" gap="lg">
      <Group gap="xs">
        <Logo size={24} />
        <Text fw={600}>{service.name}</Text>
      </Group>
      <Page title={shared.ofLink ? shortName(shared.title) : shared.title} description="Shared analytics, read-only.">
        <Dashboard
          subject={`shared ${token}`}
          name="shared"
          timeZone={shared.timeZone}
          ofLink={shared.ofLink}
          read={read}
          readCsv={async (question) => (await send(SharedCsv, { token, ...question })).sharedStats?.stats.csv}
        />
      </Page>
      <ServiceLinks />
    </Stack>
  );
}
