import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

const TagsInUse = graphql(`query TagsInUse { tenant { tags { name } } }`);

export function useTagsInUse() {
  return useGraphQuery(TagsInUse, {}).data?.tenant.tags.map(({ name }) => name) ?? [];
}

type Props = Pick<NativeSelectProps, "flex" | "maw"> & { tag?: string; onChange: (tag?: string) => void };

/** Narrows a screen to one tag. A workspace without tags does not see it. */
export function TagPicker({ tag, onChange, ...layout }: Props) {
  const inUse = useTagsInUse();
  // A bookmark may name a tag that no link has any more.
  const tags = tag && !inUse.includes(tag) ? [...inUse, tag] : inUse;
  if (tags.length === 0) return null;
  return (
    <NativeSelect
      aria-label="Tag"
      data={[{ value: "", label: "All tags" }, ...tags]}
      value={tag ?? ""}
      onChange={({ target }) => onChange(target.value || undefined)}
      {...layout}
    />
  );
}
