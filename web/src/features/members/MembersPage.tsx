import { Text } from "@mantine/core";
import { useSend } from "@/api/client";
import type { ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Page } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { initial, Row, Rows } from "@/components/Rows";
import { useWorkspace } from "@/features/workspace/current";
import { Invite, PendingInvitations } from "./Invitations";
import { MemberRemove, Members, MemberUpdate } from "./operations";
import { RoleField } from "./RoleField";
import { roles } from "./roles";
import { TakeOverKeys } from "./TakeOverKeys";

type Member = ResultOf<typeof Members>["tenant"]["members"][number];

export default function MembersPage() {
  const { can, isOrganisation, organisation } = useWorkspace();
  const canManage = can("MEMBERS_WRITE");
  const staff = organisation ? `, beside the staff of ${organisation.name}` : "";
  const description = isOrganisation
    ? "The staff. Each has their role in every workspace of this organisation."
    : `The people who can use this workspace${staff}.`;
  const query = useGraphQuery(Members, {});
  return (
    <Page title="Members" description={description} actions={canManage && <Invite />}>
      <QueryState query={query}>
        {({ tenant }) => (
          <Rows label="Members">
            {tenant.members.map((member) => (
              <MemberRow key={member.id} member={member} />
            ))}
          </Rows>
        )}
      </QueryState>
      {canManage && <PendingInvitations />}
    </Page>
  );
}

function MemberRow({ member }: { member: Member }) {
  const { id, name, email, role, isViewer } = member;
  const send = useSend();
  const manageable = useWorkspace().can(role === "OWNER" ? "OWNERSHIP_WRITE" : "MEMBERS_WRITE");
  return (
    <Row icon={initial(name)} title={isViewer ? `${name} (you)` : name} detail={`${roles[role].label} · ${email}`}>
      {manageable && (
        <DialogButton label="Change role" title={`Change ${name}’s role`} button={{ size: "xs" }}>
          {(close) => (
            <DialogForm
              initialValues={{ role, takeOverKeys: [] as string[] }}
              submit={async (values) => (await send(MemberUpdate, { id, ...values })).memberUpdate}
              action="Save"
              done="Role changed"
              close={close}
            >
              {(form) => (
                <>
                  <RoleField {...form.field("role")} />
                  <TakeOverKeys member={member} newRole={form.fields.values.role} {...form.field("takeOverKeys")} />
                </>
              )}
            </DialogForm>
          )}
        </DialogButton>
      )}
      {manageable && !isViewer && (
        <DialogButton label="Remove" title={`Remove ${name}?`} button={{ size: "xs" }}>
          {(close) => (
            <DialogForm
              initialValues={{ takeOverKeys: [] as string[] }}
              submit={async (values) => (await send(MemberRemove, { id, ...values })).memberRemove}
              action="Remove"
              done="Member removed"
              danger
              close={close}
            >
              {(form) => (
                <>
                  <Text>
                    They lose access at once, and their open invitations end. The links, webhooks and shared pages that
                    they made stay.
                  </Text>
                  <TakeOverKeys member={member} {...form.field("takeOverKeys")} />
                </>
              )}
            </DialogForm>
          )}
        </DialogButton>
      )}
    </Row>
  );
}
