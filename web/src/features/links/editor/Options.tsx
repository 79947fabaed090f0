import { Accordion, Fieldset, Group, Paper, Stack, Text } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { sections, summaryOf } from "./sections";
import type { LinkForm, LinkValues } from "./values";

type Props = { form: LinkForm; saved: LinkValues; readOnly?: boolean };

/** All that a plain link does without, in closed sections whose headings say what is set. */
export function Options({ form, saved, readOnly }: Props) {
  const { open, setOpen, root } = useOpenSections(form);
  return (
    <Paper ref={root} withBorder style={{ overflow: "hidden" }}>
      <Accordion multiple value={open} onChange={setOpen} transitionDuration={0} mb={-1}>
        {sections.map((section) => {
          const { id, title, icon: Icon, Fields } = section;
          const summary = summaryOf(section, form.fields.values);
          const accent = "var(--mantine-color-anchor)";
          return (
            <Accordion.Item key={id} value={id} style={{ borderColor: "var(--line)" }}>
              <Accordion.Control
                icon={<Icon color={summary ? accent : "var(--mantine-color-dimmed)"} />}
                styles={{ label: { paddingBlock: 8 } }}
                style={{ outlineOffset: -2 }}
              >
                <Group component="span" justify="space-between" wrap="nowrap" pr="xs">
                  <Text span fw={500} flex="none">
                    {title}
                  </Text>{" "}
                  <Text span fz={13} c={accent} truncate>
                    {summary}
                  </Text>
                </Group>
              </Accordion.Control>
              <Accordion.Panel>
                {open.includes(id) && (
                  <Fieldset variant="unstyled" disabled={readOnly} miw={0}>
                    <Stack gap="sm">
                      <Fields form={form} saved={saved} />
                    </Stack>
                  </Fieldset>
                )}
              </Accordion.Panel>
            </Accordion.Item>
          );
        })}
      </Accordion>
    </Paper>
  );
}

/** The ids of the sections that have an error in them. */
export function sectionsAtFault({ fields }: LinkForm) {
  const names = Object.keys(fields.errors).map((path) => path.split(".")[0]);
  return sections.filter(({ holds }) => holds.some((name) => names.includes(name))).map(({ id }) => id);
}

/** A new error opens its section, and is brought into view. */
function useOpenSections(form: LinkForm) {
  const [open, setOpen] = useState<string[]>([]);
  const root = useRef<HTMLDivElement>(null);
  const atFault = sectionsAtFault(form).join();
  useEffect(() => {
    if (!atFault) return;
    setOpen((ids) => [...new Set([...ids, ...atFault.split(",")])]);
    // The section takes a moment to be laid out, and a hidden field cannot take the focus.
    const timer = setTimeout(() => {
      const fault = root.current?.querySelector<HTMLElement>("[aria-invalid=true], [role=alert]");
      fault?.scrollIntoView({ block: "center" });
      fault?.focus();
    }, 50);
    return () => clearTimeout(timer);
  }, [atFault]);
  return { open, setOpen, root };
}
