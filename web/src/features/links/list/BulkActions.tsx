import { Checkbox, Group, TagsInput, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import { refuse } from "@/components/useAction";
import { useTagsInUse } from "../TagPicker";
import type { Report } from "./BulkReport";
import { type BulkPayload, LinksArchive, LinksDeactivate, LinksDelete, LinksTag } from "./operations";
import type { Selection } from "./selection";

type Props = { selection: Selection; archived: boolean; onReport: (report: Report) => void };

/** The bar above the list: it selects everything, and acts on what is selected. */
export function BulkActions(props: Props) {
  const { links, full, select, selectAll } = props.selection;
  return (
    <Group gap="xs" pl={17} mih={30} justify="space-between">
      <Checkbox
        label={links.length > 0 ? `${links.length} selected` : "Select all"}
        checked={full}
        indeterminate={links.length > 0 && !full}
        onChange={() => (links.length > 0 ? select([]) : selectAll())}
      />
      {links.length > 0 && <Actions {...props} />}
    </Group>
  );
}

function Actions({ selection: { links, select }, archived, onReport }: Props) {
  const send = useSend();
  const tagsInUse = useTagsInUse();
  const ids = links.map(({ id }) => id);
  const these = count(links.length, "link");

  /** Reports the results, and leaves the links that failed selected for another try. */
  function report(verb: string, payload: BulkPayload) {
    const { results, userErrors } = payload;
    if (userErrors.length > 0) return payload;
    onReport({ verb, results, names: links.map(({ shortUrl }) => shortName(shortUrl)) });
    select(links.filter((_, place) => results[place]?.code));
    return payload;
  }

  const plainActions = [
    {
      label: archived ? "Unarchive" : "Archive",
      text: archived ? "They return to the main list." : "They leave the main list, and keep redirecting.",
      run: async () => (await send(LinksArchive, { ids, archived: !archived })).linksArchive,
    },
    {
      label: "Deactivate",
      text: "Visitors are told that they are gone, until you turn each back on.",
      run: async () => (await send(LinksDeactivate, { ids })).linksDeactivate,
    },
    {
      label: "Delete",
      danger: true,
      text: "They stop working wherever they have been shared. For 30 days you can bring them back from Recently deleted. Their codes are never reused.",
      run: async () => (await send(LinksDelete, { ids })).linksDelete,
    },
  ];

  return (
    <Group gap={6} role="group" aria-label="Selected links">
      <DialogButton label="Tag" title={`Tag ${these}`} button={{ size: "xs" }}>
        {(close) => (
          <DialogForm
            initialValues={{ add: [] as string[], remove: [] as string[] }}
            action="Apply"
            close={close}
            submit={async (tags) =>
              tags.add.length + tags.remove.length === 0
                ? refuse("add", "Name a tag to add or to remove.")
                : report("Tagged", (await send(LinksTag, { ids, ...tags })).linksTag)
            }
          >
            {(form) => (
              <>
                <TagsInput label="Tags to add" data={tagsInUse} {...form.field("add")} />
                <TagsInput
                  label="Tags to remove"
                  data={[...new Set(links.flatMap(({ tags }) => tags))]}
                  {...form.field("remove")}
                />
              </>
            )}
          </DialogForm>
        )}
      </DialogButton>
      {plainActions.map(({ label, text, danger, run }) => (
        <DialogButton key={label} label={label} title={`${label} ${these}?`} button={{ size: "xs" }}>
          {(close) => (
            <DialogForm
              initialValues={{}}
              action={label}
              danger={danger}
              close={close}
              submit={async () => report(`${label}d`, await run())}
            >
              {() => <Text>{text}</Text>}
            </DialogForm>
          )}
        </DialogButton>
      ))}
    </Group>
  );
}
