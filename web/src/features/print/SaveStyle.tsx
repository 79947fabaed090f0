import { Button, Checkbox, Group, TextInput } from "@mantine/core";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useAction } from "@/components/useAction";
import { useWorkspace } from "@/features/workspace/current";
import { QrStyleSave, type SavedStyle } from "./operations";
import type { Style } from "./StyleFields";

/** It is no form, since the link's editor, which is one, may be round it. */
export function SaveStyle({ style, base, first }: { style: Style; base?: SavedStyle; first: boolean }) {
  const send = useSend();
  const { can, suspended } = useWorkspace();
  const [name, setName] = useState(base?.name ?? "");
  const [isDefault, setDefault] = useState(base?.isDefault ?? first);
  const save = useAction(async () => (await send(QrStyleSave, { name, style, isDefault })).qrStyleSave, "Style saved");
  if (!can("LINKS_WRITE") || suspended) return null;
  return (
    <Group gap="sm">
      <TextInput
        aria-label="Style’s name"
        placeholder="A name for this style"
        flex="1 1 12rem"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Checkbox label="Use by default" checked={isDefault} onChange={({ target }) => setDefault(target.checked)} />
      <Button variant="default" disabled={!name.trim()} loading={save.isPending} onClick={() => save.mutate()}>
        Save style
      </Button>
    </Group>
  );
}
