import { Box, PasswordInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { Form, Submit, useActionForm } from "@/components/Form";
import { UrlField } from "@/features/links/editor/fields";
import { ImportFromAccount, type ImportService } from "./operations";
import { useOpenImport } from "./useImport";

const secrets: Record<ImportService, { label: string; origin: string }> = {
  BITLY: { label: "Access token", origin: "Make one in Bitly’s settings, under API." },
  SHLINK: { label: "API key", origin: "Make one with “shlink api-key:generate”." },
};

export function AccountForm({ service }: { service: ImportService }) {
  const send = useSend();
  const open = useOpenImport();
  const form = useActionForm({
    initialValues: { url: "", token: "" },
    submit: async ({ url, token }) => {
      const input = { service, url: url.trim() || null, token: token.trim() };
      return (await send(ImportFromAccount, { input })).importFromAccount;
    },
    onSuccess: (result) => result.import && open(result.import.id),
  });
  const { label, origin } = secrets[service];
  return (
    <Box maw={480}>
      <Form form={form}>
        {service === "SHLINK" && (
          <UrlField label="Server’s address" placeholder="https://s.example.com" {...form.field("url")} />
        )}
        <PasswordInput
          label={label}
          description={`${origin} It is kept only while your links are read.`}
          autoComplete="off"
          {...form.field("token")}
        />
        <Submit form={form} mr="auto">
          Read my links
        </Submit>
      </Form>
    </Box>
  );
}
