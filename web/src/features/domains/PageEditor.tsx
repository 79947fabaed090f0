import { ColorInput, SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTenantId } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import type { ActionForm } from "@/components/Form";
import { PageFrame } from "@/components/PageFrame";
import { PictureField } from "@/components/PictureField";
import { urlField } from "./fields";
import type { PageContent, PageState } from "./operations";

const PagePreview = graphql(
  `
  query PagePreview($state: PageState!, $page: PageInput!) {
    pagePreview(state: $state, page: $page) { html userErrors { ...Problem } }
  }
`,
  [Problem],
);

type PageForm = ActionForm<PageContent>;

export function PageEditor({ form, state }: { form: PageForm; state: PageState }) {
  const [page] = useDebouncedValue(form.fields.values, 300);
  const { data, error } = useQuery({
    ...graphQuery(PagePreview, { state, page }, useTenantId()),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // A half-typed colour or address is refused, and the last good picture then stays.
  const [html, setHtml] = useState("");
  if (data?.pagePreview.html && data.pagePreview.html !== html) setHtml(data.pagePreview.html);
  const problems = data?.pagePreview.userErrors ?? [];
  const field = (name: keyof PageContent) => ({
    ...form.field(name),
    error: form.fields.errors[name] ?? problems.find((problem) => problem.field?.at(-1) === name)?.message,
  });

  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
      <Stack gap="sm">
        <TextInput
          label="Heading"
          description="An empty field keeps the standard wording."
          data-autofocus
          {...field("title")}
        />
        <Textarea label="Message" rows={3} resize="vertical" {...field("message")} />
        <PictureField
          label="Logo"
          value={form.fields.values.logo}
          onChange={(logo) => form.fields.setFieldValue("logo", logo)}
          error={field("logo").error}
        />
        <ColorInput label="Colour" placeholder="#rrggbb" withEyeDropper={false} {...field("colour")} />
        <TextInput label="Button text" {...field("buttonLabel")} />
        <TextInput label="Button URL" {...urlField} {...field("buttonUrl")} />
      </Stack>
      <Stack gap={4}>
        <Text fw={500}>Preview</Text>
        <PageFrame html={html} />
        <Text size="xs" c="dimmed" role="status" mih="1lh">
          {error?.message ?? (problems.length > 0 && "The preview waits for the marked field.")}
        </Text>
      </Stack>
    </SimpleGrid>
  );
}
