import { Group, Input } from "@mantine/core";
import { type ReactNode, useId, useRef } from "react";

type Props = {
  label: string;
  description?: ReactNode;
  error?: ReactNode;
  /** As times.ts describes it. */
  value?: string;
  onChange: (typed: string) => void;
  "data-path"?: string;
};

const unfinished = "?";

// A browser gives a half-typed date as empty, and fires no change for it.
const partIn = (input: HTMLInputElement | null) => (input?.validity.badInput ? unfinished : (input?.value ?? ""));

/** A day, and a time that can be left out. */
export function TimeField({ label, description, error, value = "", onChange, "data-path": path }: Props) {
  const id = useId();
  const date = useRef<HTMLInputElement>(null);
  const time = useRef<HTMLInputElement>(null);
  const [day = "", hour = ""] = value.replaceAll(unfinished, "").split("T");
  function read() {
    const typed = `${partIn(date.current)}T${partIn(time.current)}`.replace(/T$/, "");
    if (typed !== value) onChange(typed);
  }
  const both = { error: !!error, onChange: read, onKeyUp: read, onBlur: read, miw: 0 };
  return (
    <Input.Wrapper id={id} label={label} description={description} error={error}>
      <Group gap={6} wrap="nowrap">
        <Input ref={date} type="date" max="9999-12-30" value={day} data-path={path} flex={3} {...both} />
        <Input ref={time} id={`${id}-time`} type="time" aria-label={`${label}: time`} value={hour} flex={2} {...both} />
      </Group>
    </Input.Wrapper>
  );
}
