import { Radio, Stack } from "@mantine/core";
import { Plus } from "lucide-react";
import { send } from "@/api/client";
import { graphql, type PlatformRole, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Page } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { initial, Row, Rows } from "@/components/Rows";
import { EmailField } from "@/features/auth/fields";

const Staff = graphql(`query Staff { staff { name email role } }`);

const PlatformRoleSet = graphql(
  `
  mutation PlatformRoleSet($input: PlatformRoleInput!) { platformRoleSet(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

const platformRoles: Record<PlatformRole, { label: string; description: string }> = {
  ANALYST: { label: "Analyst", description: "Blocks and reinstates links, and suspends workspaces." },
  OPERATOR: { label: "Operator", description: "Also credits wallets and appoints staff." },
};

const setRole = async (input: { email: string; role: PlatformRole | null }) =>
  (await send(PlatformRoleSet, { input })).platformRoleSet;

export default function StaffPage() {
  const viewer = useViewer();
  const query = useGraphQuery(Staff, {});
  return (
    <Page
      title="Staff"
      description="The people who run this platform, across all workspaces."
      actions={viewer.platformRole === "OPERATOR" && <Appoint />}
    >
      <QueryState query={query}>
        {({ staff }) => (
          <Rows label="Staff">
            {staff.map(({ name, email, role }) => (
              <Row
                key={email}
                icon={initial(name)}
                title={email === viewer.email ? `${name} (you)` : name}
                detail={`${platformRoles[role].label} · ${email}`}
              >
                {email !== viewer.email && (
                  <ConfirmButton
                    label="Remove"
                    title={`Remove ${name} from the staff?`}
                    button={{ size: "xs" }}
                    submit={() => setRole({ email, role: null })}
                    done="Removed from the staff"
                  >
                    They keep their account and their own workspaces.
                  </ConfirmButton>
                )}
              </Row>
            ))}
          </Rows>
        )}
      </QueryState>
    </Page>
  );
}

function Appoint() {
  return (
    <DialogButton label="Appoint" title="Appoint staff" button={{ variant: "filled", leftSection: <Plus /> }}>
      {(close) => (
        <DialogForm
          initialValues={{ email: "", role: "ANALYST" as PlatformRole }}
          submit={setRole}
          action="Appoint"
          done="Role given"
          close={close}
        >
          {(form) => (
            <>
              <EmailField
                description="They must have an account. Any role that they hold is replaced."
                autoComplete="off"
                data-autofocus
                {...form.field("email")}
              />
              <Radio.Group label="Role" {...form.field("role")}>
                <Stack gap="sm" my={6}>
                  {Object.entries(platformRoles).map(([role, text]) => (
                    <Radio key={role} value={role} {...text} />
                  ))}
                </Stack>
              </Radio.Group>
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
