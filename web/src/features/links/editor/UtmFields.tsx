import { ActionIcon, Button, Group, SimpleGrid, Text, TextInput } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { useAction } from "@/components/useAction";
import { UtmTemplateDelete, UtmTemplateSave, UtmTemplates } from "./operations";
import { readUtm, type Utm, utmFields, utmNames, writeUtm } from "./utm";
import type { LinkForm } from "./values";

/** A view of the destination's own parameters. It holds nothing itself. */
export function UtmFields({ form }: { form: LinkForm }) {
  const { url } = form.fields.values;
  const utm = readUtm(url);
  const noUrl = url.trim() === "";
  const write = (wanted: Partial<Utm>) => form.fields.setFieldValue("url", writeUtm(url, wanted));
  return (
    <>
      <Text c="dimmed">
        {noUrl
          ? "Enter the destination URL first."
          : "These are written into the destination URL above. Rules and variants keep their own URLs."}
      </Text>
      <Templates disabled={noUrl} onApply={write} />
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
        {utmNames.map((name) => (
          <TextInput
            key={name}
            label={utmFields[name].label}
            placeholder={`Such as ${utmFields[name].example}`}
            autoCapitalize="none"
            disabled={noUrl}
            value={utm[name]}
            onChange={({ target }) => write({ [name]: target.value })}
          />
        ))}
      </SimpleGrid>
      {Object.values(utm).some(Boolean) && <SaveTemplate utm={utm} />}
    </>
  );
}

function Templates({ disabled, onApply }: { disabled: boolean; onApply: (utm: Utm) => void }) {
  const send = useSend();
  const templates = useGraphQuery(UtmTemplates, {}).data?.tenant.utmTemplates ?? [];
  const remove = useAction(
    async (name: string) => (await send(UtmTemplateDelete, { name })).utmTemplateDelete,
    "Template deleted",
  );
  if (templates.length === 0) return null;
  return (
    <Group gap="xs" role="group" aria-label="Templates">
      {templates.map(({ name, ...utm }) => (
        <Group key={name} gap={2} wrap="nowrap" maw="100%">
          <Button variant="default" size="xs" disabled={disabled} onClick={() => onApply(utm)}>
            Apply {name}
          </Button>
          <ActionIcon aria-label={`Delete template ${name}`} onClick={() => remove.mutate(name)}>
            <Trash2 />
          </ActionIcon>
        </Group>
      ))}
    </Group>
  );
}

function SaveTemplate({ utm }: { utm: Utm }) {
  const send = useSend();
  const [name, setName] = useState("");
  const save = useAction(async () => {
    const { utmTemplateSave } = await send(UtmTemplateSave, { input: { name, ...utm } });
    if (utmTemplateSave.userErrors.length === 0) setName("");
    return utmTemplateSave;
  }, "Template saved");
  return (
    <Group gap="xs" align="flex-start">
      <TextInput
        aria-label="Template name"
        placeholder="Template name"
        description="It replaces a template of the same name."
        flex="0 1 18rem"
        value={name}
        onChange={({ target }) => setName(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          // Enter would otherwise send the link's form.
          event.preventDefault();
          save.mutate();
        }}
      />
      <Button variant="default" loading={save.isPending} onClick={() => save.mutate()}>
        Save as template
      </Button>
    </Group>
  );
}
