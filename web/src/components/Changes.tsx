import { Text } from "@mantine/core";

export type Change = { field: string; from: string | null; to: string | null };

/** Each field's old and new value. */
export function Changes({ changes }: { changes: Change[] }) {
  return changes.map(({ field, from, to }) => (
    <Text key={field} inherit style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
      <b>{field.charAt(0).toUpperCase() + field.slice(1)}:</b>{" "}
      {from !== null && (
        <>
          <del>{from}</del>
          {`${from}${to}`.includes("\n") ? "\n" : " "}→{" "}
        </>
      )}
      <Text span inherit c="var(--mantine-color-text)">
        {to ?? "none"}
      </Text>
    </Text>
  ));
}
