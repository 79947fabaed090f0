import { TextInput, type TextInputProps } from "@mantine/core";

export function UrlField(props: TextInputProps) {
  return <TextInput inputMode="url" autoCapitalize="none" autoComplete="off" spellCheck={false} {...props} />;
}

export function TitleField(props: TextInputProps) {
  return <TextInput label="Title" description="Only your team sees it." autoComplete="off" {...props} />;
}
