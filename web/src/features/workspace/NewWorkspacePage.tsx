import { NativeSelect, Paper, TextInput } from "@mantine/core";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Page } from "@/components/Page";
import { useCurrentMembership, useManagedOrganisations, useOpenWorkspace } from "./current";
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
  const organisations = useManagedOrganisations();
  const place = useCurrentMembership();
  const near = place && "organisationId" in place ? place.organisationId : place?.id;
  const form = useActionForm({
    initialValues: { name: "", organisationId: organisations.find(({ id }) => id === near)?.id ?? "" },
    submit: async ({ name, organisationId }) =>
      (await send(TenantCreate, { input: { name, organisationId: organisationId || null } })).tenantCreate,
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
          {organisations.length > 0 && (
            <NativeSelect
              label="Organisation"
              description="Its staff get their roles here, and its wallet pays."
              maw={400}
              data={[
                { value: "", label: "None" },
                ...organisations.map(({ id, name }) => ({ value: id, label: name })),
              ]}
              {...form.field("organisationId")}
            />
          )}
          <Submit form={form} mr="auto">
            Create workspace
          </Submit>
        </Form>
      </Paper>
    </Page>
  );
}
