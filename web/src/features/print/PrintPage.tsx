import { Button, Loader, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { useState } from "react";
import { graphQuery } from "@/api/queries";
import { DownloadButton } from "@/components/DownloadButton";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { TagPicker } from "@/features/links/TagPicker";
import { useWorkspace } from "@/features/workspace/current";
import { BlankCodes } from "./BlankCodes";
import { type Print, Prints } from "./operations";
import { formats, PrintForm } from "./PrintForm";
import { Styles } from "./Styles";

export default function PrintPage() {
  const { can, suspended } = useWorkspace();
  const canChange = can("LINKS_WRITE") && !suspended;
  const [tag, setTag] = useState<string>();
  const [ids, setIds] = useState<string[]>();
  const guide = (
    <>
      Sheets and files of QR codes. The guide is{" "}
      <TextLink to="/manual/{-$page}" params={{ page: "put-codes-in-200-stores" }} underline="always">
        Put codes in 200 stores
      </TextLink>
      .
    </>
  );
  const others = (
    <Button variant="default" size="xs" onClick={() => setIds(undefined)}>
      Choose others
    </Button>
  );
  return (
    <Page title="Print" description={guide} actions={canChange && <BlankCodes onMade={setIds} />}>
      <Files />
      <Section
        title="New file"
        description="You can also print a selection from the list of links, or a campaign from its page."
        actions={!ids && <TagPicker tag={tag} onChange={setTag} />}
      >
        {ids && (
          <Notice tone="plain" action={others}>
            This prints the {count(ids.length, "blank code")} that you have just made.
          </Notice>
        )}
        <PrintForm links={ids ? { ids } : { filter: { archived: false, tags: tag ? [tag] : undefined } }} />
      </Section>
      <Styles canChange={canChange} />
    </Page>
  );
}

function Files() {
  const query = useQuery({
    ...graphQuery(Prints, {}, useWorkspace().id),
    refetchInterval: ({ state }) => !!state.data?.prints.some(({ finished }) => !finished) && 700,
  });
  if (query.data?.prints.length === 0) return null;
  return (
    <Section title="Files" description="The last ten are kept for a day.">
      <QueryState query={query}>
        {({ prints }) => (
          <Rows label="Files">
            {prints.map((print) => (
              <FileRow key={print.id} print={print} />
            ))}
          </Rows>
        )}
      </QueryState>
    </Section>
  );
}

function FileRow({ print: { id, format, codes, warnings, finished, problem, createdAt } }: { print: Print }) {
  const detail = (
    <>
      {formats[format].label} · <Time value={createdAt} />
      {[problem, ...warnings].map(
        (text) =>
          text && (
            <Text key={text} inherit>
              {text}
            </Text>
          ),
      )}
    </>
  );
  return (
    <Row icon={<FileText />} title={`${count(codes, "code")}${problem ? ": failed" : ""}`} detail={detail}>
      {!finished && <Loader size="sm" role="status" aria-label="Being made" />}
      {finished && !problem && (
        <DownloadButton size="xs" path={`/v1/prints/${id}/file`} name={format === "PDF" ? "codes.pdf" : "codes.zip"}>
          Download
        </DownloadButton>
      )}
    </Row>
  );
}
