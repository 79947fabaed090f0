import { NativeSelect, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { useManagedOrganisations, useWorkspace } from "@/features/workspace/current";

const OrganisationJoin = graphql(
  `
  mutation OrganisationJoin($organisationId: ID!) {
    organisationJoin(organisationId: $organisationId) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const OrganisationLeave = graphql(`mutation OrganisationLeave { organisationLeave { userErrors { ...Problem } } }`, [
  Problem,
]);

/** The organisation that a workspace is in, with the ways in and out. */
export function Belonging() {
  const send = useSend();
  const { name, organisation, can } = useWorkspace();
  const options = useManagedOrganisations().map(({ id, name }) => ({ value: id, label: name }));
  const isOwner = can("OWNERSHIP_WRITE");

  if (organisation) {
    const leave = isOwner && (
      <ConfirmButton
        label="Take out"
        title={`Take ${name} out of ${organisation.name}?`}
        submit={async () => (await send(OrganisationLeave, {})).organisationLeave}
        done="The workspace now stands alone"
      >
        It keeps its links, domains and own members, and starts with an empty wallet. The organisation’s staff lose
        access, and the API keys that they made are revoked.
      </ConfirmButton>
    );
    return (
      <Section
        title="Organisation"
        description={`${organisation.name} runs and pays for this workspace.`}
        actions={leave}
      />
    );
  }
  if (!isOwner || !options[0]) return null;

  const initialValues = { organisationId: options[0].value };
  const join = (
    <DialogButton label="Join" title="Join an organisation">
      {(close) => (
        <DialogForm
          initialValues={initialValues}
          submit={async (values) => (await send(OrganisationJoin, values)).organisationJoin}
          action="Join"
          done="The workspace has joined"
          close={close}
        >
          {(form) => (
            <>
              <NativeSelect label="Organisation" data={options} {...form.field("organisationId")} />
              <Text>
                This workspace’s balance or debt passes to it, and does not come back. Its staff get their roles here.
                Members who are not its staff no longer see the money.
              </Text>
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
  return (
    <Section title="Organisation" description="Share one wallet and one team with other workspaces." actions={join} />
  );
}
