import { Text } from "@mantine/core";
import type { ReactNode } from "react";

/** A number that matters, under its name. */
export function Figure({ label, detail, children }: { label: string; detail?: ReactNode; children: ReactNode }) {
  return (
    <div>
      <Text c="dimmed">{label}</Text>
      <Text fz={24} fw={600} lh={1.3} style={{ overflowWrap: "anywhere" }}>
        {children}
      </Text>
      <Text c="dimmed" fz={13}>
        {detail}
      </Text>
    </div>
  );
}
