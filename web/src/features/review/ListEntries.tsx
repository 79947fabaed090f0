import { Text, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { send } from "@/api/client";
import { type BlockReason, graphql, Problem } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { SearchField } from "@/components/SearchField";
import { Time } from "@/components/Time";
import { ReasonField } from "@/features/abuse/fields";
import { blockReasons } from "@/features/abuse/reasons";
import { Defanged, NoteField } from "./parts";

const Entries = graphql(`
  query ListEntries($after: Cursor, $list: ListKind!, $search: String) {
    listEntries(first: 20, after: $after, list: $list, search: $search) {
      nodes { id entry reason note createdAt }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const ListEntryAdd = graphql(
  `mutation ListEntryAdd($input: ListEntryInput!) { listEntryAdd(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

const ListEntryRemove = graphql(
  `mutation ListEntryRemove($id: ID!) { listEntryRemove(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

const lists = {
  BLOCK: {
    title: "Block list",
    description: "New links to these are refused, and existing ones are blocked.",
    onRemoval: "New links to it will be accepted. Links that it blocked stay blocked.",
  },
  ALLOW: {
    title: "Allow list",
    description: "Feeds and signals are ignored for these. The block list still applies.",
    onRemoval: "Feeds and signals will apply to it again.",
  },
};

type Props = { list: keyof typeof lists };

export function ListEntries({ list }: Props) {
  const { title, description, onRemoval } = lists[list];
  const [search, setSearch] = useState<string | null>(null);
  const query = usePagedQuery(Entries, { list, search }, (page) => page.listEntries.pageInfo);
  return (
    <Section title={title} description={description} actions={<AddEntry list={list} />}>
      <SearchField aria-label={`Search the ${title.toLowerCase()}`} placeholder="Host or URL" onSearch={setSearch} />
      <QueryState query={query}>
        {({ pages }) => {
          const entries = pages.flatMap((page) => page.listEntries.nodes);
          if (entries.length === 0) return <Text c="dimmed">{search ? "No entry matches." : "No entries."}</Text>;
          return (
            <Rows label={title}>
              {entries.map(({ id, entry, reason, note, createdAt }) => (
                <Row
                  key={id}
                  title={<Defanged>{entry}</Defanged>}
                  detail={
                    <>
                      {reason && `${blockReasons[reason].label} · `}
                      Added <Time value={createdAt} />
                      {note && ` · ${note}`}
                    </>
                  }
                >
                  <ConfirmButton
                    label="Remove"
                    title={`Remove ${entry}?`}
                    button={{ size: "xs" }}
                    submit={async () => (await send(ListEntryRemove, { id })).listEntryRemove}
                    done="Entry removed"
                  >
                    {onRemoval}
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Section>
  );
}

function AddEntry({ list }: Props) {
  const blocks = list === "BLOCK";
  async function add(values: { entry: string; reason: BlockReason; note: string }) {
    return (await send(ListEntryAdd, { input: { ...values, list, reason: blocks ? values.reason : null } }))
      .listEntryAdd;
  }
  return (
    <DialogButton
      label="Add"
      title={`Add to the ${lists[list].title.toLowerCase()}`}
      button={{ leftSection: <Plus /> }}
    >
      {(close) => (
        <DialogForm
          initialValues={{ entry: "", reason: "PHISHING" as BlockReason, note: "" }}
          submit={add}
          action={blocks ? "Add and block" : "Add"}
          done="Entry added"
          danger={blocks}
          close={close}
        >
          {(form) => (
            <>
              <TextInput
                label="Host or URL"
                description="A host covers its subdomains, and a URL what lies beneath it."
                autoCapitalize="none"
                autoComplete="off"
                data-autofocus
                {...form.field("entry")}
              />
              {blocks && <ReasonField description="Visitors are told." {...form.field("reason")} />}
              <NoteField {...form.field("note")} />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
