import { Button, Group, Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Submit } from "@/components/Form";
import { PrivateField } from "../PrivateField";
import { TitleField } from "./fields";
import { Options, sectionsAtFault } from "./Options";
import { sections, summaryOf } from "./sections";
import { blankLink, type LinkForm } from "./values";

type Props = { form: LinkForm; trusted: boolean /** It shares the button's line. */; aside: ReactNode };

/** A new link's options, behind one button. */
export function MoreOptions({ form, trusted, aside }: Props) {
  const { values, errors } = form.fields;
  const [shown, setShown] = useState(false);
  if (!shown && (errors.title || errors.private || sectionsAtFault(form).length > 0)) setShown(true);
  const inUse = [
    values.title.trim() && "Title",
    values.private && "Private",
    ...sections.map((section) => summaryOf(section, values) && section.title),
  ];
  return (
    <>
      <Group gap="0 10px" mt={-10} mb={shown ? 0 : -6}>
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          leftSection={shown ? <ChevronDown /> : <ChevronRight />}
          aria-expanded={shown}
          onClick={() => setShown(!shown)}
        >
          Options
        </Button>
        <Text size="xs" c="dimmed" mr="auto">
          {!shown && inUse.filter(Boolean).join(", ")}
        </Text>
        {aside}
      </Group>
      {shown && (
        <>
          <TitleField
            description="Only your team sees it. Left empty, it is read from the destination shortly after."
            {...form.field("title")}
          />
          {(trusted || values.private) && <PrivateField {...form.field("private", { type: "checkbox" })} />}
          <Options form={form} saved={blankLink} />
          <Submit form={form} mr="auto">
            Create link
          </Submit>
        </>
      )}
    </>
  );
}
