import { Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Page } from "@/components/Page";
import { FailedJobs, Queues } from "./SystemJobs";
import { PaymentProblems } from "./SystemPayments";
import { ProxyWarning } from "./SystemProxies";
import { CdnWarning, Nodes, Probes } from "./SystemRedirects";
import { Regions } from "./SystemRegions";

function Topic({ title, description, children }: { title: string; description: string; children: ReactNode }) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <div>
        <Title order={2}>{title}</Title>
        <Text c="dimmed">{description}</Text>
      </div>
      {children}
    </Stack>
  );
}

export default function SystemPage() {
  return (
    <Page title="System" description="How this installation is doing. The page keeps itself up to date.">
      <ProxyWarning />
      <CdnWarning />
      <Topic title="Probed bounds" description="How long changes to a real link took to reach visitors.">
        <Probes />
      </Topic>
      <Topic title="Regions" description="How long a stop takes to reach each region’s slowest node.">
        <Regions />
      </Topic>
      <Topic title="Redirect nodes" description="Each node’s shipper reports every 15 seconds.">
        <Nodes />
      </Topic>
      <Topic title="Payments" description="Refund a payment at the provider, or credit its workspace and dismiss it.">
        <PaymentProblems />
      </Topic>
      <Topic title="Queues" description="Work that is done in the background.">
        <Queues />
      </Topic>
      <Topic title="Failed jobs" description="The latest 50. One that has no attempt left is kept for seven days.">
        <FailedJobs />
      </Topic>
    </Page>
  );
}
