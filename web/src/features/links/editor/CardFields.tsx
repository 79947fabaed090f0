import { Input, SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { CardPreview } from "./CardPreview";
import { UrlField } from "./fields";
import { blankLink, type LinkForm, type LinkValues } from "./values";

export function CardFields({ form, saved }: { form: LinkForm; saved: LinkValues }) {
  const { values, errors } = form.fields;
  // A saved link's page has its preview beside the whole form.
  const isNew = saved === blankLink;
  return (
    <>
      <Text c="dimmed">What chat and social apps show for the link. Left empty, they show the destination’s own.</Text>
      <SimpleGrid cols={{ base: 1, sm: isNew ? 2 : 1 }}>
        <Stack gap="sm">
          <TextInput label="Card title" {...form.field("card.title")} />
          <Textarea label="Card description" rows={3} {...form.field("card.description")} />
          <UrlField label="Image URL" placeholder="https://" {...form.field("card.imageUrl")} />
          {errors.card && <Input.Error role="alert">{errors.card}</Input.Error>}
        </Stack>
        {isNew && <CardPreview values={values} />}
      </SimpleGrid>
    </>
  );
}
