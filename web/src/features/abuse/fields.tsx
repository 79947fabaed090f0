import {
  NativeSelect,
  type NativeSelectProps,
  Textarea,
  type TextareaProps,
  TextInput,
  type TextInputProps,
} from "@mantine/core";
import { optionsOf } from "@/components/text";
import { blockReasons } from "./reasons";

export function ShortUrlField(props: TextInputProps) {
  return <TextInput label="Short link" inputMode="url" autoCapitalize="none" autoComplete="off" {...props} />;
}

export function ReasonField(props: NativeSelectProps) {
  return <NativeSelect label="Reason" data={optionsOf(blockReasons)} {...props} />;
}

export function MessageField(props: TextareaProps) {
  return <Textarea rows={4} maxLength={2000} {...props} />;
}
