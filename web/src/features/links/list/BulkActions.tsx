import { Button, Checkbox, Group, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import { FolderField, useFolderOptions } from "@/features/folders/FolderField";
import { PrintButton } from "@/features/print/PrintForm";
import { OfferLinks } from "@/features/transfers/Offer";
import { useWorkspace } from "@/features/workspace/current";
import { TagsField } from "../TagsField";
import type { LinkView } from "../view";
import type { Started } from "./BulkProgress";
import classes from "./list.module.css";
import { type BulkAction, LinksChange } from "./operations";
import { Replace } from "./Replace";
import type { Selection } from "./selection";

type PlainAction = Exclude<BulkAction, "REPLACE">;

const actions: Record<PlainAction, { label: string; done: string; text?: string }> = {
  MOVE: { label: "Move", done: "Moved" },
  TAG: { label: "Tag", done: "Tagged" },
  UNTAG: { label: "Untag", done: "Untagged" },
  ARCHIVE: { label: "Archive", done: "Archived", text: "They leave the main list, and keep redirecting." },
  UNARCHIVE: { label: "Unarchive", done: "Unarchived", text: "They return to the main list." },
  DEACTIVATE: {
    label: "Deactivate",
    done: "Deactivated",
    text: "Visitors are told that they are gone, until you activate them.",
  },
  ACTIVATE: { label: "Activate", done: "Activated", text: "Those that were deactivated redirect again." },
  DELETE: {
    label: "Delete",
    done: "Deleted",
    text: "They stop working wherever they have been shared. For 30 days you can bring them back from Recently deleted. Their codes are never reused.",
  },
  UNDELETE: { label: "Bring back", done: "Brought back", text: "They return as they were, free of charge." },
};

function offeredOn(shelf: LinkView["shelf"]): PlainAction[] {
  if (shelf === "deleted") return ["UNDELETE"];
  return ["TAG", "UNTAG", shelf === "archived" ? "UNARCHIVE" : "ARCHIVE", "DEACTIVATE", "ACTIVATE", "DELETE"];
}

type Props = {
  selection: Selection;
  shelf: LinkView["shelf"];
  canChange: boolean;
  onStarted: (started: Started) => void;
};

/** The bar above the list: it counts the links, selects them all, and acts on what is selected. */
export function BulkActions({ selection, shelf, canChange, onStarted }: Props) {
  const { total, count: selected, hidden, full, selectAll, clear } = selection;
  const { input } = selection;
  const hasFolders = useFolderOptions().length > 0;
  const { can } = useWorkspace();
  const printed = "ids" in input ? input : { filter: input.filter, exceptIds: input.exceptIds };
  const words = [
    total === undefined ? "Counting…" : count(total, "link"),
    selected > 0 && `${selected.toLocaleString()} selected`,
    total !== undefined && hidden > 0 && `${hidden.toLocaleString()} of those not shown`,
  ];
  return (
    <div className={classes.bar} data-active={selected > 0}>
      <Group gap={10} wrap="nowrap">
        {canChange && (
          <Checkbox
            aria-label="Select all"
            size="xs"
            disabled={total === undefined}
            checked={full}
            indeterminate={selected > 0 && !full}
            onChange={full ? clear : selectAll}
          />
        )}
        <Text fz={13} c={selected > 0 ? undefined : "dimmed"} aria-live="polite">
          {words.filter(Boolean).join(" · ")}
        </Text>
        {selected > 0 && (
          <Button variant="subtle" size="compact-xs" flex="none" onClick={clear}>
            Clear
          </Button>
        )}
      </Group>
      {canChange && selected > 0 && (
        <Group gap={4} role="group" aria-label="Selected links">
          {shelf !== "deleted" && (
            <>
              <PrintButton size="xs" links={printed} />
              <Replace selection={selection} onStarted={onStarted} />
              {hasFolders && <Action action="MOVE" selection={selection} onStarted={onStarted} />}
              {can("SETTINGS_WRITE") && <OfferLinks selection={selection} />}
            </>
          )}
          {offeredOn(shelf).map((action) => (
            <Action key={action} action={action} selection={selection} onStarted={onStarted} />
          ))}
        </Group>
      )}
    </div>
  );
}

const mostNamed = 5;

function Action({ action, selection, onStarted }: Pick<Props, "selection" | "onStarted"> & { action: PlainAction }) {
  const send = useSend();
  const { label, done, text } = actions[action];
  const { ticked, input, clear } = selection;
  const named = ticked.slice(0, mostNamed).map(({ shortUrl }) => shortName(shortUrl));
  const more = ticked.length > mostNamed ? ` and ${ticked.length - mostNamed} more` : "";
  return (
    <DialogButton
      label={label}
      title={`${label} ${count(selection.count, "link")}${text ? "?" : ""}`}
      button={{ size: "xs", px: 10 }}
    >
      {(close) => (
        <DialogForm
          initialValues={{ tags: [] as string[], folderId: "" }}
          action={text ? label : "Apply"}
          danger={action === "DELETE"}
          close={close}
          submit={async ({ tags, folderId }) =>
            (await send(LinksChange, { input: { action, tags, folderId: folderId || null, ...input } })).linksChange
          }
          onSuccess={({ change }) => {
            if (change) onStarted({ change, verb: done });
            clear();
          }}
        >
          {(form) => (
            <>
              <Text fw={550} style={{ overflowWrap: "anywhere" }}>
                {named.length > 0 ? named.join(", ") + more : "All the links in this list, on every page."}
              </Text>
              {text && <Text>{text}</Text>}
              {action === "MOVE" && <FolderField data-autofocus {...form.field("folderId")} />}
              {(action === "TAG" || action === "UNTAG") && (
                <TagsField
                  label={action === "TAG" ? "Tags to add" : "Tags to remove"}
                  data-autofocus
                  {...form.field("tags")}
                />
              )}
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
