import { NativeSelect } from "@mantine/core";
import { Page } from "@/components/Page";
import { ButtonLink } from "@/components/RouterLinks";
import { useUsableDomains } from "@/features/links/DomainChooser";
import { TagPicker } from "@/features/links/TagPicker";
import { useWorkspace } from "@/features/workspace/current";
import { SampleUntilClicked } from "./Sample";
import { useStatsView } from "./view";
import { WorkspaceDashboard } from "./WorkspaceDashboard";

export default function AnalyticsPage() {
  const { id: tenantId } = useWorkspace();
  const { view, change } = useStatsView();
  const { domain, tag } = view;
  const shared = (
    <ButtonLink to="/w/$tenantId/analytics/shared" params={{ tenantId }} variant="default">
      Pages and mails
    </ButtonLink>
  );
  return (
    <Page title="Analytics" actions={shared}>
      <WorkspaceDashboard
        of={{ domain, tag }}
        name={domain ?? "workspace"}
        scope={
          <>
            <DomainPicker />
            <TagPicker maw={220} tag={tag} onChange={(tag) => change({ tag })} />
          </>
        }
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
