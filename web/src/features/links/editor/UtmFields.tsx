import { ActionIcon, Button, Group, SimpleGrid, Text, TextInput, type TextInputProps } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { useAction } from "@/components/useAction";
import { UtmTemplateDelete, UtmTemplateSave, UtmTemplates } from "./operations";
import { type Utm, utmFields, utmIn, utmInput, utmNames } from "./utm";

type Props = {
  /** Any form that has a `utm`. */
  form: {
    field: (path: string) => TextInputProps;
    fields: { values: { utm: Utm; url?: string }; setValues: (values: { utm: Utm }) => void };
  };
};

export function UtmFields({ form }: Props) {
  const { utm, url = "" } = form.fields.values;
  const inUrl = utmIn(url);
  return (
    <>
      <Text c="dimmed">Every destination gets these, in rules and splits too. They replace a URL’s own.</Text>
      <Templates onApply={(utm) => form.fields.setValues({ utm })} />
      <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
        {utmNames.map((name) => (
          <TextInput
            key={name}
            label={utmFields[name].label}
            placeholder={`Such as ${utmFields[name].example}`}
            description={inUrl[name] && !utm[name] && `Only the main URL has “${inUrl[name]}”.`}
            autoCapitalize="none"
            {...form.field(`utm.${name}`)}
          />
        ))}
      </SimpleGrid>
      {utmInput(utm) && <SaveTemplate utm={utm} />}
    </>
  );
}

function Templates({ onApply }: { onApply: (utm: Utm) => void }) {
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
          <Button variant="default" size="xs" onClick={() => onApply(utm)}>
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
