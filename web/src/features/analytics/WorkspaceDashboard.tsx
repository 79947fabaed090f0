import type { ComponentProps } from "react";
import { useSend } from "@/api/client";
import { ShareButton } from "@/features/sharing/ShareButton";
import { useWorkspace } from "@/features/workspace/current";
import { Dashboard } from "./Dashboard";
import { TenantCsv, TenantStats } from "./operations";
import { type Source, SourceContext } from "./source";

type Props = Pick<ComponentProps<typeof Dashboard>, "name" | "scope" | "comparison" | "WhenEmpty"> & {
  of: NonNullable<Source["scope"]>;
};

/** The figures of the workspace, or of a domain, a tag or a campaign in it. */
export function WorkspaceDashboard({ of, ...props }: Props) {
  const send = useSend();
  const { id, timeZone } = useWorkspace();
  return (
    <SourceContext value={{ timeZone, converting: true, scope: of }}>
      <Dashboard
        subject={`tenant ${id} ${of.campaignId}`}
        timeZone={timeZone}
        ofLink={false}
        read={async (question) => (await send(TenantStats, { ...of, ...question })).tenant.stats}
        readCsv={async (question) => (await send(TenantCsv, { ...of, ...question })).tenant.stats.csv}
        actions={<ShareButton scope={of} />}
        {...props}
      />
    </SourceContext>
  );
}
