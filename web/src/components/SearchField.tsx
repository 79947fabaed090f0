import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { Search } from "lucide-react";

type Props = TextInputProps & { onSearch: (text: string | null) => void };

/** Reports its text once the typing pauses; null when it is empty. */
export function SearchField({ onSearch, ...props }: Props) {
  const report = useDebouncedCallback((text: string) => onSearch(text.trim() || null), 200);
  return (
    <TextInput type="search" leftSection={<Search />} onChange={({ target }) => report(target.value)} {...props} />
  );
}
