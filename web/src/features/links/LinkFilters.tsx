import { Button, Group, Kbd, NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { ListFilter, Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { optionsOf } from "@/components/text";
import { useFolderOptions } from "@/features/folders/FolderField";
import { useWorkspace } from "@/features/workspace/current";
import { useUsableDomains } from "./DomainChooser";
import classes from "./links.module.css";
import { TagPicker } from "./TagPicker";
import { type LinkView, linkSorts, listedStates, parseLinkView, shelves, usualSort } from "./view";

const Makers = graphql(`
  query LinkMakers($keys: Boolean!) { tenant { people { id name } apiKeys @include(if: $keys) { id name } } }
`);

export function LinkFilters({ view, onChange }: { view: LinkView; onChange: (patch: LinkView) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(view.q ?? "");
  const search = useDebouncedCallback((q: string) => onChange({ q: q.trim() || undefined }), 200);
  const inUse = [view.shelf, view.tag, view.state, view.folder, view.domain, view.by, view.sort].filter(Boolean).length;
  const folders = useFolderOptions();
  const domains = useUsableDomains().map(({ hostname, displayName }) => ({ value: hostname, label: displayName }));
  const { can } = useWorkspace();
  const known = useGraphQuery(
    Makers,
    { keys: can("KEYS_READ") },
    { enabled: can("MEMBERS_READ"), refetchInterval: false },
  ).data?.tenant;
  const makers = [...(known?.people ?? []), ...(known?.apiKeys ?? [])].map(({ id, name }) => ({
    value: id,
    label: name,
  }));
  const [open, setOpen] = useState(false);
  useHotkeys([["/", () => input.current?.focus()]]);
  // The address lags behind typing, so the field follows it only when it changes some other way.
  useEffect(() => {
    if (document.activeElement !== input.current) setText(view.q ?? "");
  }, [view.q]);

  return (
    <Group gap="xs">
      <TextInput
        ref={input}
        type="search"
        aria-label="Search links"
        placeholder="Search links"
        leftSection={<Search />}
        rightSection={
          !text && (
            <Kbd size="xs" visibleFrom="md" aria-hidden>
              /
            </Kbd>
          )
        }
        flex="100 1 11rem"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          search(target.value);
        }}
      />
      <Button
        variant="default"
        hiddenFrom="sm"
        leftSection={<ListFilter />}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        Filters{inUse > 0 && ` (${inUse})`}
      </Button>
      <div className={classes.filters} data-open={open}>
        <NativeSelect
          aria-label="Show"
          flex="1 1 9rem"
          data={[{ value: "", label: "Current links" }, ...optionsOf(shelves)]}
          value={view.shelf ?? ""}
          onChange={({ target }) => onChange({ shelf: parseLinkView({ shelf: target.value }).shelf })}
        />
        <TagPicker flex="1 1 9rem" tag={view.tag} onChange={(tag) => onChange({ tag })} />
        <NativeSelect
          aria-label="State"
          flex="1 1 9rem"
          data={[{ value: "", label: "All states" }, ...optionsOf(listedStates)]}
          value={view.state ?? ""}
          onChange={({ target }) => onChange({ state: parseLinkView({ state: target.value }).state })}
        />
        <Narrowing
          label="Folder"
          all="All folders"
          options={folders.length > 0 ? [{ value: "none", label: "No folder" }, ...folders] : []}
          value={view.folder}
          onChange={(folder) => onChange({ folder })}
        />
        <Narrowing
          label="On domain"
          all="All domains"
          options={domains}
          value={view.domain}
          onChange={(domain) => onChange({ domain })}
        />
        <Narrowing
          label="Made by"
          all="Made by anyone"
          options={makers}
          value={view.by}
          onChange={(by) => onChange({ by })}
        />
        <NativeSelect
          aria-label="Sort"
          flex="1 1 9rem"
          data={optionsOf(linkSorts)}
          value={view.sort ?? usualSort}
          onChange={({ target }) => onChange({ sort: parseLinkView({ sort: target.value }).sort })}
        />
      </div>
    </Group>
  );
}

type NarrowingProps = {
  label: string;
  all: string;
  options: { value: string; label: string }[];
  value?: string;
  onChange: (value?: string) => void;
};

/** A filter that is drawn only where there is a choice, or while it is in use. */
function Narrowing({ label, all, options, value = "", onChange }: NarrowingProps) {
  if (options.length < 2 && !value) return null;
  const gone = value && !options.some((option) => option.value === value) ? [{ value, label: "One that is gone" }] : [];
  return (
    <NativeSelect
      aria-label={label}
      flex="1 1 9rem"
      data={[{ value: "", label: all }, ...options, ...gone]}
      value={value}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}
