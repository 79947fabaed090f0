import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Input,
  MultiSelect,
  type OptionsFilter,
  Paper,
  SimpleGrid,
  Stack,
  TagsInput,
  Text,
  TextInput,
} from "@mantine/core";
import isoCodes from "i18n-iso-countries/codes.json";
import { ArrowDown, ArrowUp, Plus, Trash2 } from "lucide-react";
import { TimeField } from "@/components/TimeField";
import { optionsOf } from "@/components/text";
import { nameOf } from "@/features/analytics/dimensions";
import { UrlField } from "./fields";
import type { Platform } from "./operations";
import { type LinkForm, newRule } from "./values";

const maxRules = 20;

const countries = isoCodes
  .map(([code = ""]) => ({ value: code, label: nameOf("COUNTRY", code) }))
  .sort((a, b) => a.label.localeCompare(b.label));

/** From the start of a word, so that "ghan" and Enter picks Ghana and not Afghanistan. */
const matchCountries: OptionsFilter = ({ search }) => {
  const wanted = search.trim().toLowerCase();
  return countries.filter(
    ({ value, label }) => value.toLowerCase() === wanted || ` ${label.toLowerCase()}`.includes(` ${wanted}`),
  );
};

const platforms: Record<Platform, { label: string }> = {
  IOS: { label: "iOS" },
  ANDROID: { label: "Android" },
  DESKTOP: { label: "Any desktop" },
  WINDOWS: { label: "Windows" },
  MACOS: { label: "macOS" },
  LINUX: { label: "Linux" },
};

export function RuleFields({ form }: { form: LinkForm }) {
  const { values, errors, insertListItem } = form.fields;
  return (
    <>
      <Text c="dimmed">
        The first rule whose conditions all hold wins. Everyone else goes to the destination, or to the split if there
        is one. Times are in your time zone, and a date alone means that whole day.
      </Text>
      {values.rules.map(({ key }, index) => (
        <Rule key={key} form={form} index={index} />
      ))}
      {errors.rules && <Input.Error role="alert">{errors.rules}</Input.Error>}
      <Button
        variant="default"
        leftSection={<Plus />}
        mr="auto"
        disabled={values.rules.length >= maxRules}
        onClick={() => insertListItem("rules", newRule())}
      >
        Add a rule
      </Button>
      {(values.language || values.rules.some(({ languages }) => languages.length > 0)) && (
        <TextInput
          label="The destination’s own language"
          description="Without it, a rule takes only visitors who put its language first. With it, a rule also takes those who put its language anywhere ahead of this one."
          placeholder="A code such as it"
          autoCapitalize="none"
          {...form.field("language")}
        />
      )}
    </>
  );
}

function Rule({ form, index }: { form: LinkForm; index: number }) {
  const { values, errors, reorderListItem, removeListItem, clearErrors } = form.fields;
  const name = `Rule ${index + 1}`;
  const field = (part: string) => form.field(`rules.${index}.${part}`);
  const problem = errors[`rules.${index}`];
  const rule = values.rules[index];
  // An error names a rule by its place, which is about to change.
  function move(to: number) {
    clearErrors();
    reorderListItem("rules", { from: index, to });
  }
  function remove() {
    clearErrors();
    removeListItem("rules", index);
  }

  return (
    <Paper role="group" aria-label={name} withBorder p="sm">
      <Stack gap="sm">
        <Group gap={4}>
          <Text fw={600} mr="auto">
            {name}
          </Text>
          <ActionIcon aria-label="Move up" disabled={index === 0} onClick={() => move(index - 1)}>
            <ArrowUp />
          </ActionIcon>
          <ActionIcon
            aria-label="Move down"
            disabled={index === values.rules.length - 1}
            onClick={() => move(index + 1)}
          >
            <ArrowDown />
          </ActionIcon>
          <ActionIcon aria-label="Remove rule" onClick={remove}>
            <Trash2 />
          </ActionIcon>
        </Group>
        {problem && <Input.Error role="alert">{problem}</Input.Error>}
        <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="sm">
          <MultiSelect
            label="Countries"
            placeholder={rule?.countries.length ? undefined : "Any"}
            data={countries}
            searchable
            filter={matchCountries}
            selectFirstOptionOnChange
            nothingFoundMessage="No such country"
            comboboxProps={{ keepMounted: false }}
            {...field("countries")}
          />
          <TagsInput
            label="Languages"
            placeholder={rule?.languages.length ? undefined : "Any, or codes such as fr, pt-BR"}
            splitChars={[",", " "]}
            comboboxProps={{ keepMounted: false }}
            autoCapitalize="none"
            {...field("languages")}
          />
          <TimeField label="From" {...field("from")} />
          <TimeField label="Until" {...field("until")} />
          <TextInput label="Query parameter" placeholder="None needed" autoCapitalize="none" {...field("queryName")} />
          <TextInput label="Parameter’s value" placeholder="Any" autoCapitalize="none" {...field("queryValue")} />
        </SimpleGrid>
        <Checkbox.Group
          label="Platforms"
          description="Safari on an iPad cannot be told apart from a Mac, so it counts as macOS and not as iOS."
          {...field("platforms")}
        >
          <Group my={4}>
            {optionsOf(platforms).map((platform) => (
              <Checkbox key={platform.value} {...platform} />
            ))}
          </Group>
        </Checkbox.Group>
        <UrlField label="Send them to" placeholder="https://" {...field("url")} />
      </Stack>
    </Paper>
  );
}
