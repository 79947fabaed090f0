import { SegmentedControl, Stack, Title } from "@mantine/core";
import { useState } from "react";
import { Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count, keyIn, optionsOf } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";
import { AccountForm } from "./AccountForm";
import { ExportClicks, ExportLinks } from "./Exports";
import { FileDrop } from "./FileDrop";
import { importStates } from "./labels";
import type { ImportSummary } from "./operations";
import { useCanImport, useRecentImports } from "./useImport";

const sources = { FILE: { label: "A file" }, BITLY: { label: "Bitly" }, SHLINK: { label: "Shlink" } };

export default function ImportsPage() {
  const { can } = useWorkspace();
  const canImport = useCanImport();
  return (
    <Page
      title="Import and export"
      description={
        can("LINKS_WRITE")
          ? "Bring your links from another shortener, or take them with you."
          : "Your role can export, but not import."
      }
    >
      {canImport && <NewImport />}
      {can("LINKS_WRITE") && <RecentImports />}
      <ExportLinks />
      {can("ANALYTICS_READ") && <ExportClicks />}
    </Page>
  );
}

function NewImport() {
  const [source, setSource] = useState<keyof typeof sources>("FILE");
  return (
    <Section
      title="Import links"
      description="Codes, dates, titles, tags and click totals are kept. You see a preview before anything is made."
    >
      <SegmentedControl
        aria-label="Import from"
        data={optionsOf(sources)}
        value={source}
        onChange={(value) => setSource(keyIn(sources, value) ?? "FILE")}
        mr="auto"
      />
      {source === "FILE" ? <FileDrop /> : <AccountForm key={source} service={source} />}
    </Section>
  );
}

function RecentImports() {
  const tenantId = useWorkspace().id;
  return (
    <QueryState query={useRecentImports()}>
      {({ imports }) =>
        imports.length > 0 && (
          <Stack gap="xs">
            <Title order={2}>Imports of the last 30 days</Title>
            <Rows label="Imports">
              {imports.map((job) => (
                <Row
                  key={job.id}
                  title={
                    <TextLink to="/w/$tenantId/links/imports/$importId" params={{ tenantId, importId: job.id }} inherit>
                      {job.name}
                    </TextLink>
                  }
                  detail={
                    <div data-wide>
                      <Time value={job.createdAt} />
                      {figuresOf(job)}
                    </div>
                  }
                >
                  <Status tone={importStates[job.state].tone}>{importStates[job.state].label}</Status>
                </Row>
              ))}
            </Rows>
          </Stack>
        )
      }
    </QueryState>
  );
}

function figuresOf({ rows, progress: { created, updated, failed } }: ImportSummary) {
  return [
    rows > 0 && count(rows, "row"),
    created > 0 && `${created.toLocaleString()} made`,
    updated > 0 && `${updated.toLocaleString()} updated`,
    failed > 0 && `${failed.toLocaleString()} failed`,
  ]
    .map((figure) => (figure ? ` · ${figure}` : ""))
    .join("");
}
