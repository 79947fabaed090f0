import { Button, Group, TagsInput, type TagsInputProps } from "@mantine/core";
import { useState } from "react";
import { useTagsInUse } from "./TagPicker";

/** Its suggestions keep one line of their own, so that they cover no button and move none. */
export function TagsField({ value = [], onChange, ...props }: TagsInputProps) {
  const [typed, setTyped] = useState("");
  const inUse = useTagsInUse();
  const suggested = inUse.filter((tag) => !value.includes(tag) && tag.includes(typed.trim().toLowerCase()));
  function add(tag: string) {
    onChange?.([...value, tag]);
    setTyped("");
  }
  return (
    <div>
      <TagsInput
        description="Press Enter or a comma after each."
        autoCapitalize="none"
        dropdownOpened={false}
        comboboxProps={{ keepMounted: false }}
        value={value}
        onChange={onChange}
        searchValue={typed}
        onSearchChange={setTyped}
        {...props}
      />
      {inUse.length > 0 && (
        <Group
          role="group"
          aria-label="Suggestions"
          gap={4}
          mt={6}
          h={34}
          p={2}
          wrap="nowrap"
          style={{ overflowX: "auto", scrollbarWidth: "none" }}
        >
          {suggested.slice(0, 12).map((tag) => (
            // Leaving the field would add what is half typed in it.
            <Button
              key={tag}
              variant="default"
              size="xs"
              flex="none"
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => add(tag)}
            >
              {tag}
            </Button>
          ))}
        </Group>
      )}
    </div>
  );
}
