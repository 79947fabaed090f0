import { Checkbox, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { DownloadButton } from "@/components/DownloadButton";
import { Section } from "@/components/Page";
import { useWorkspace } from "@/features/workspace/current";

const formats = { csv: "CSV", jsonl: "JSON Lines", parquet: "Parquet" };

type FormatsProps = { of: "links" | "clicks"; query?: Record<string, string>; disabled?: boolean };

function Formats({ of, query, disabled }: FormatsProps) {
  return Object.entries(formats).map(([format, label]) => (
    <DownloadButton
      key={format}
      path={`/v1/exports/${of}?${new URLSearchParams({ format, ...query })}`}
      name={`${of}.${format}`}
      disabled={disabled}
    >
      {label}
    </DownloadButton>
  ));
}

export function ExportLinks() {
  const isOwner = useWorkspace().can("OWNERSHIP_WRITE");
  const [withHashes, setWithHashes] = useState(false);
  return (
    <Section
      title="Export links"
      description="Every link, with its options and its click total. CSV and JSON Lines can be imported again, but a link with a password imports only if an owner includes the hashes."
    >
      {isOwner && (
        <Checkbox
          label="Include password hashes"
          description="Anyone who gets the file can then try to guess the passwords."
          checked={withHashes}
          onChange={({ target }) => setWithHashes(target.checked)}
        />
      )}
      <Group gap="xs">
        <Formats of="links" query={withHashes ? { passwordHashes: "true" } : undefined} />
      </Group>
    </Section>
  );
}

/** Midnight in the reader's zone, some days after a day such as `2026-03-31`. */
function midnight(day: string, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return date.toISOString();
}

export function ExportClicks() {
  const [first, setFirst] = useState("");
  const [last, setLast] = useState("");
  const backwards = first !== "" && last !== "" && last < first;
  const range = { ...(first && { from: midnight(first) }), ...(last && { to: midnight(last, 1) }) };
  const day = { type: "date", max: "9999-12-30", flex: "1 1 8rem", maw: 200 };
  return (
    <Section
      title="Export clicks"
      description="One row for each click that is still kept. Leave the days empty for all; they are in your time zone."
    >
      <Group gap="sm" align="flex-start">
        <TextInput {...day} label="First day" value={first} onChange={({ target }) => setFirst(target.value)} />
        <TextInput
          {...day}
          label="Last day"
          value={last}
          onChange={({ target }) => setLast(target.value)}
          error={backwards && "This is before the first day."}
        />
      </Group>
      <Group gap="xs">
        <Formats of="clicks" query={range} disabled={backwards} />
      </Group>
    </Section>
  );
}
