import { Paper, TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Page } from "@/components/Page";
import { useOpenWorkspace } from "@/features/workspace/current";

const OrganisationCreate = graphql(
  `
  mutation OrganisationCreate($input: OrganisationCreateInput!) {
    organisationCreate(input: $input) { organisation { id } userErrors { ...Problem } }
  }
`,
  [Problem],
);

export default function NewOrganisationPage() {
  const open = useOpenWorkspace();
  const form = useActionForm({
    initialValues: { name: "" },
    submit: async (input) => (await send(OrganisationCreate, { input })).organisationCreate,
    onSuccess: ({ organisation }) => open({ workspace: organisation }),
  });
  return (
    <Page title="Create an organisation" description="One wallet and one team for many workspaces.">
      <Paper withBorder p="lg">
        <Form form={form}>
          <TextInput label="Name" placeholder="Your agency or company" maw={400} autoFocus {...form.field("name")} />
          <Submit form={form} mr="auto">
            Create organisation
          </Submit>
        </Form>
      </Paper>
    </Page>
  );
}
