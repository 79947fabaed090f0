import { Paper, TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Page } from "@/components/Page";
import { useOpenWorkspace } from "./current";
import { adoptBrowserZone } from "./TimeZone";

const TenantCreate = graphql(
  `
  mutation TenantCreate($input: TenantNameInput!) {
    tenantCreate(input: $input) { workspace { id } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export default function NewWorkspacePage() {
  const open = useOpenWorkspace();
  const form = useActionForm({
    initialValues: { name: "" },
    submit: async (input) => (await send(TenantCreate, { input })).tenantCreate,
    onSuccess: async (result) => {
      if (result.workspace) await adoptBrowserZone(result.workspace.id);
      await open(result);
    },
  });
  return (
    <Page title="Create a workspace" description="Each workspace has its own links, members and API keys.">
      <Paper withBorder p="lg">
        <Form form={form}>
          <TextInput label="Name" placeholder="Your company or team" maw={400} autoFocus {...form.field("name")} />
          <Submit form={form} mr="auto">
            Create workspace
          </Submit>
        </Form>
      </Paper>
    </Page>
  );
}
