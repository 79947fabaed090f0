import { SimpleGrid, Stack, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Row, Rows } from "@/components/Rows";
import { shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import { UrlField } from "../editor/fields";
import { useLiveQuery } from "../panels/useLiveQuery";
import type { Started } from "./BulkProgress";
import { LinksChange, ReplacementPreview } from "./operations";
import type { Selection } from "./selection";

type Replacement = { from: string; to: string };

const inputOf = (selection: Selection, replacement: Replacement) =>
  ({ action: "REPLACE", replacement, ...selection.input }) as const;

export function Replace({ selection, onStarted }: { selection: Selection; onStarted: (started: Started) => void }) {
  const send = useSend();
  return (
    <DialogButton label="Replace" title="Replace in destinations" size="lg" button={{ size: "xs", px: 10 }}>
      {(close) => (
        <DialogForm
          initialValues={{ replacement: { from: "", to: "" } }}
          action="Replace"
          close={close}
          submit={async ({ replacement }) =>
            (await send(LinksChange, { input: inputOf(selection, replacement) })).linksChange
          }
          onSuccess={({ change }) => {
            if (change) onStarted({ change, verb: "Changed", canUndo: true });
            selection.clear();
          }}
        >
          {(form) => {
            const { replacement } = form.fields.values;
            return (
              <>
                <Text>Give a host, or a host and the start of a path. The rest of each address stays.</Text>
                <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
                  <UrlField
                    label="From"
                    placeholder="old.example/shop"
                    data-autofocus
                    {...form.field("replacement.from")}
                  />
                  <UrlField label="To" placeholder="new.example" {...form.field("replacement.to")} />
                </SimpleGrid>
                {replacement.from && replacement.to && <Preview selection={selection} replacement={replacement} />}
              </>
            );
          }}
        </DialogForm>
      )}
    </DialogButton>
  );
}

function Preview({ selection, replacement }: { selection: Selection; replacement: Replacement }) {
  const { data, error, outdated } = useLiveQuery(ReplacementPreview, { input: inputOf(selection, replacement) });
  const { links = 0, examples = [], userErrors = [] } = data?.replacementPreview ?? {};
  const outcome = data ? `${links.toLocaleString()} of ${count(selection.count, "link")} would change.` : "Looking…";
  return (
    <Stack gap="xs" aria-busy={outdated} opacity={outdated ? 0.6 : 1}>
      <Text role="status">{error?.message ?? userErrors[0]?.message ?? outcome}</Text>
      {examples.length > 0 && (
        <Rows label="Changes">
          {examples.map(({ shortUrl, from, to }) => (
            <Row key={`${shortUrl} ${from}`} title={shortName(shortUrl)} detail={`${from} → ${to}`} />
          ))}
        </Rows>
      )}
    </Stack>
  );
}
