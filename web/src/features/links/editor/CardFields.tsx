import { Box, Center, Input, Paper, SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { Image } from "lucide-react";
import { withoutScheme } from "@/components/text";
import { UrlField } from "./fields";
import type { LinkForm, LinkValues } from "./values";

export function CardFields({ form }: { form: LinkForm }) {
  const { values, errors } = form.fields;
  return (
    <>
      <Text c="dimmed">What chat and social apps show for the link. Left empty, they show the destination’s own.</Text>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Stack gap="sm">
          <TextInput label="Card title" {...form.field("card.title")} />
          <Textarea label="Card description" rows={3} {...form.field("card.description")} />
          <UrlField label="Image URL" placeholder="https://" {...form.field("card.imageUrl")} />
          {errors.card && <Input.Error role="alert">{errors.card}</Input.Error>}
        </Stack>
        <Preview {...values.card} />
      </SimpleGrid>
    </>
  );
}

/** It names the picture, since the content security policy lets the app load none from another host. */
function Preview({ title, description, imageUrl }: LinkValues["card"]) {
  return (
    <Paper component="figure" aria-label="Card preview" withBorder m={0} mb="auto" style={{ overflow: "hidden" }}>
      {imageUrl.trim() && (
        <Center h={120} px="sm" bg="var(--canvas)" c="dimmed">
          <Image />
          <Text size="xs" ml={6} truncate>
            {withoutScheme(imageUrl)}
          </Text>
        </Center>
      )}
      <Box p="sm" style={{ overflowWrap: "anywhere" }}>
        <Text fw={600} lineClamp={2} c={title ? undefined : "dimmed"}>
          {title || "The card’s title"}
        </Text>
        <Text c="dimmed" lineClamp={3}>
          {description}
        </Text>
      </Box>
    </Paper>
  );
}
