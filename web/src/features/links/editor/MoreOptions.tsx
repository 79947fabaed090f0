import { Button, Group, Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { Submit } from "@/components/Form";
import { TitleField } from "./fields";
import { Options, sectionsAtFault } from "./Options";
import { sections, summaryOf } from "./sections";
import { blankLink, type LinkForm } from "./values";

/** A new link's options, behind one button. */
export function MoreOptions({ form }: { form: LinkForm }) {
  const { values, errors } = form.fields;
  const [shown, setShown] = useState(false);
  if (!shown && (errors.title || sectionsAtFault(form).length > 0)) setShown(true);
  const inUse = sections.filter((section) => summaryOf(section, values)).map(({ title }) => title);
  if (values.title.trim()) inUse.unshift("Title");
  return (
    <>
      <Group gap="xs" wrap="nowrap" my={-6}>
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          flex="none"
          leftSection={shown ? <ChevronDown /> : <ChevronRight />}
          aria-expanded={shown}
          onClick={() => setShown(!shown)}
        >
          Options
        </Button>
        <Text size="xs" c="dimmed" truncate>
          {!shown && inUse.join(", ")}
        </Text>
      </Group>
      {shown && (
        <>
          <TitleField
            description="Only your team sees it. Left empty, it is read from the destination shortly after."
            {...form.field("title")}
          />
          <Options form={form} saved={blankLink} />
          <Submit form={form} mr="auto">
            Create link
          </Submit>
        </>
      )}
    </>
  );
}
