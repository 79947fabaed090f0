import { Button, Group, Kbd, NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { ListFilter, Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { optionsOf } from "@/components/text";
import classes from "./links.module.css";
import { TagPicker } from "./TagPicker";
import { type LinkView, linkSorts, listedStates, parseLinkView, shelves, usualSort } from "./view";

export function LinkFilters({ view, onChange }: { view: LinkView; onChange: (patch: LinkView) => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(view.q ?? "");
  const search = useDebouncedCallback((q: string) => onChange({ q: q.trim() || undefined }), 200);
  const inUse = [view.shelf, view.tag, view.state, view.sort].filter(Boolean).length;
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
