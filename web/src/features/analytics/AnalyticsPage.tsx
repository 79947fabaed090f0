import { NativeSelect } from "@mantine/core";
import { useSend } from "@/api/client";
import { Page } from "@/components/Page";
import { useUsableDomains } from "@/features/links/DomainChooser";
import { TagPicker } from "@/features/links/TagPicker";
import { useWorkspace } from "@/features/workspace/current";
import { Dashboard } from "./Dashboard";
import { TenantCsv, TenantStats } from "./operations";
import { SampleUntilClicked } from "./Sample";
import { ShareButton } from "./ShareButton";
import { useStatsView } from "./view";

export default function AnalyticsPage() {
  const send = useSend();
  const { id, timeZone } = useWorkspace();
  const { view, change } = useStatsView();
  const { domain, tag } = view;
  return (
    <Page title="Analytics">
      <Dashboard
        subject={`tenant ${id}`}
        name={domain ?? "workspace"}
        timeZone={timeZone}
        ofLink={false}
        read={async (question) => (await send(TenantStats, { domain, tag, ...question })).tenant.stats}
        readCsv={async (question) => (await send(TenantCsv, { domain, tag, ...question })).tenant.stats.csv}
        scope={
          <>
            <DomainPicker />
            <TagPicker maw={220} tag={tag} onChange={(tag) => change({ tag })} />
          </>
        }
        actions={<ShareButton />}
        WhenEmpty={SampleUntilClicked}
      />
    </Page>
  );
}

function DomainPicker() {
  const { view, change } = useStatsView();
  const options = useUsableDomains().map(({ hostname, displayName }) => ({ value: hostname, label: displayName }));
  // A bookmark may name a domain that has since been removed.
  if (view.domain && !options.some(({ value }) => value === view.domain))
    options.push({ value: view.domain, label: view.domain });
  if (options.length < 2 && !view.domain) return null;
  return (
    <NativeSelect
      aria-label="Domain"
      maw={220}
      data={[{ value: "", label: "All domains" }, ...options]}
      value={view.domain ?? ""}
      onChange={({ target }) => change({ domain: target.value })}
    />
  );
}
