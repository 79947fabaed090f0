import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Input,
  SimpleGrid,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { ArrowUp, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { PageFrame } from "@/components/PageFrame";
import { PictureField } from "@/components/PictureField";
import { useLiveQuery } from "../panels/useLiveQuery";
import { UrlField } from "./fields";
import { LinkPagePreview } from "./operations";
import { newButton, pageInput } from "./page";
import type { LinkForm, LinkValues } from "./values";

const pictureLimits = { width: 640, height: 384, maxBytes: 24 * 1024 };
const maxButtons = 20;

const contactLabels = {
  name: "Name",
  organisation: "Organisation",
  role: "Role",
  phone: "Phone",
  email: "E-mail",
  address: "Address",
};

export function PageFields({ form }: { form: LinkForm }) {
  const { values, errors, setFieldValue } = form.fields;
  const { shown, picture, hasContact } = values.page;
  return (
    <>
      <Checkbox
        label="Show a page in place of a redirect"
        description="For a menu, a profile or a contact card."
        {...form.field("page.shown", { type: "checkbox" })}
      />
      {errors.page && <Input.Error role="alert">{errors.page}</Input.Error>}
      {shown && (
        <SimpleGrid type="container" cols={{ base: 1, "36rem": 2 }} spacing="lg">
          <Stack gap="sm">
            <TextInput label="Heading" dir="auto" {...form.field("page.title")} />
            <Textarea label="Text" dir="auto" rows={3} resize="vertical" {...form.field("page.text")} />
            <PictureField
              label="Picture"
              limits={pictureLimits}
              value={picture}
              onChange={(chosen) => setFieldValue("page.picture", chosen)}
              error={errors["page.picture"]}
            />
            <Buttons form={form} />
            <Checkbox label="Offer a contact card" {...form.field("page.hasContact", { type: "checkbox" })} />
            {hasContact && (
              <SimpleGrid cols={2} spacing="sm">
                {Object.entries(contactLabels).map(([name, label]) => (
                  <TextInput key={name} label={label} autoComplete="off" {...form.field(`page.contact.${name}`)} />
                ))}
              </SimpleGrid>
            )}
          </Stack>
          <Preview values={values} />
        </SimpleGrid>
      )}
    </>
  );
}

function Buttons({ form }: { form: LinkForm }) {
  const { values, insertListItem, removeListItem, reorderListItem } = form.fields;
  const { buttons } = values.page;
  return (
    <>
      {buttons.map(({ key }, place) => (
        <Group key={key} role="group" aria-label={`Button ${place + 1}`} gap="xs" align="flex-start" wrap="nowrap">
          <Stack gap={4} flex={1}>
            <TextInput
              aria-label="Label"
              placeholder="Label"
              dir="auto"
              {...form.field(`page.buttons.${place}.label`)}
            />
            <UrlField aria-label="URL" placeholder="https://" {...form.field(`page.buttons.${place}.url`)} />
          </Stack>
          <Stack gap="sm" mt={4}>
            <ActionIcon
              aria-label="Move up"
              disabled={place === 0}
              onClick={() => reorderListItem("page.buttons", { from: place, to: place - 1 })}
            >
              <ArrowUp />
            </ActionIcon>
            <ActionIcon aria-label="Remove button" onClick={() => removeListItem("page.buttons", place)}>
              <Trash2 />
            </ActionIcon>
          </Stack>
        </Group>
      ))}
      <Button
        variant="default"
        mr="auto"
        leftSection={<Plus />}
        disabled={buttons.length >= maxButtons}
        onClick={() => insertListItem("page.buttons", newButton())}
      >
        Add a button
      </Button>
    </>
  );
}

function Preview({ values: { page, domain } }: { values: LinkValues }) {
  const { data, error } = useLiveQuery(LinkPagePreview, { page: pageInput(page), domain });
  // While a field is unfinished, the last good picture stays.
  const [html, setHtml] = useState("");
  const latest = data?.linkPagePreview;
  if (latest?.html && latest.html !== html) setHtml(latest.html);
  return (
    <Stack gap={4}>
      <PageFrame html={html} />
      <Text size="xs" c="dimmed" role="status" mih="1lh">
        {error?.message ?? latest?.userErrors[0]?.message}
      </Text>
    </Stack>
  );
}
