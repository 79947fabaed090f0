import { Checkbox, MultiSelect, TextInput } from "@mantine/core";
import { Folder as FolderIcon, FolderLock } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { Row, Rows } from "@/components/Rows";
import { count } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";

const Folders = graphql(`
  query Folders { tenant { folders { id name limited granteeIds links } people { id name role } apiKeys { id name } } }
`);
const FolderSave = graphql(
  `
  mutation FolderSave($id: ID, $input: FolderInput!) {
    folderSave(id: $id, input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);
const FolderDelete = graphql(
  `mutation FolderDelete($id: ID!) { folderDelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

type Tenant = ResultOf<typeof Folders>["tenant"];

export default function FoldersPage() {
  const send = useSend();
  const { id: tenantId } = useWorkspace();
  const query = useGraphQuery(Folders, {});
  const tenant = query.data?.tenant;
  const add = tenant && (
    <DialogButton label="New folder" title="New folder" button={{ variant: "filled" }}>
      {(close) => <FolderForm tenant={tenant} close={close} />}
    </DialogButton>
  );
  return (
    <Page title="Folders" description="Sort links, and keep some to the people and keys that need them." actions={add}>
      <QueryState query={query}>
        {({ tenant }) =>
          tenant.folders.length === 0 ? (
            <Empty icon={<FolderIcon />} title="No folders yet">
              Make one, then tick links in the list and press Move.
            </Empty>
          ) : (
            <Rows label="Folders">
              {tenant.folders.map((folder) => (
                <Row
                  key={folder.id}
                  icon={folder.limited ? <FolderLock /> : <FolderIcon />}
                  title={
                    <TextLink to="/w/$tenantId/links" params={{ tenantId }} search={{ folder: folder.id }} fw={500}>
                      {folder.name}
                    </TextLink>
                  }
                  detail={`${count(folder.links, "link")} · ${folder.limited ? `Limited to admins and ${count(folder.granteeIds.length, "other")}` : "Open to all members"}`}
                >
                  <DialogButton label="Edit" title={`Edit ${folder.name}`} button={{ size: "xs" }}>
                    {(close) => <FolderForm tenant={tenant} folder={folder} close={close} />}
                  </DialogButton>
                  <ConfirmButton
                    label="Delete"
                    title={`Delete ${folder.name}?`}
                    button={{ size: "xs" }}
                    submit={async () => (await send(FolderDelete, { id: folder.id })).folderDelete}
                    done="Folder deleted"
                  >
                    Only an empty folder can be deleted.
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Page>
  );
}

type Props = { tenant: Tenant; folder?: Tenant["folders"][number]; close: () => void };

function FolderForm({ tenant: { people, apiKeys }, folder, close }: Props) {
  const send = useSend();
  const option = ({ id, name }: { id: string; name: string }) => ({ value: id, label: name });
  const grantees = [
    { group: "People", items: people.map(option) },
    { group: "API keys", items: apiKeys.map(option) },
  ];
  const granteeIds = folder?.granteeIds.filter((id) => [...people, ...apiKeys].some((one) => one.id === id)) ?? [];
  return (
    <DialogForm
      initialValues={{ name: folder?.name ?? "", limited: folder?.limited ?? false, granteeIds }}
      submit={async (input) => (await send(FolderSave, { id: folder?.id, input })).folderSave}
      action="Save"
      done="Folder saved"
      close={close}
    >
      {(form) => (
        <>
          <TextInput label="Name" data-autofocus {...form.field("name")} />
          <Checkbox
            label="Limit who sees it"
            description="Its links are hidden from all others, in statistics and exports too. Admins and owners see every folder."
            {...form.field("limited", { type: "checkbox" })}
          />
          {form.fields.values.limited && (
            <MultiSelect label="Who sees it" data={grantees} searchable {...form.field("granteeIds")} />
          )}
        </>
      )}
    </DialogForm>
  );
}
