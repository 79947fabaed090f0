import { Button } from "@mantine/core";
import { Archive, Download } from "lucide-react";
import { useState } from "react";
import { fetchFile } from "@/api/client";
import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { download } from "@/components/download";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ShowMore } from "@/components/Rows";
import { SearchField } from "@/components/SearchField";
import { useAction } from "@/components/useAction";
import { EvidenceRows } from "./EvidenceRows";
import { EvidenceFields } from "./operations";

const EvidenceLog = graphql(
  `
  query EvidenceLog($after: Cursor, $search: String) {
    evidence(first: 30, after: $after, search: $search) {
      nodes { ...EvidenceFields }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [EvidenceFields],
);

export default function EvidencePage() {
  const [search, setSearch] = useState<string | null>(null);
  const query = usePagedQuery(EvidenceLog, { search }, (page) => page.evidence.pageInfo);
  const save = useAction(async () => {
    download("evidence.csv", await fetchFile("/exports/evidence.csv"));
    return { userErrors: [] };
  }, "Evidence exported");
  const exportButton = (
    <Button variant="default" leftSection={<Download />} loading={save.isPending} onClick={() => save.mutate()}>
      Export all as CSV
    </Button>
  );
  return (
    <Page
      title="Evidence"
      description="Every block, suspension and reinstatement. It cannot be changed, and is kept for two years."
      actions={query.data && exportButton}
    >
      <SearchField
        aria-label="Search evidence"
        placeholder="Short link, destination, workspace or note"
        onSearch={setSearch}
      />
      <QueryState query={query}>
        {({ pages }) => {
          const records = pages.flatMap((page) => page.evidence.nodes);
          if (records.length > 0) return <EvidenceRows records={records} />;
          return (
            <Empty icon={<Archive />} title={search ? "No evidence matches" : "No evidence yet"}>
              A record is made whenever a link or a tenant is stopped or restored.
            </Empty>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Page>
  );
}
