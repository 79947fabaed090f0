import { Button, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Mail, Plus } from "lucide-react";
import { useSend, useTenantId } from "@/api/client";
import type { Role } from "@/api/graphql";
import { graphQuery, pollEvery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { EmailField } from "@/features/auth/fields";
import { LocalMailNotice } from "@/features/auth/MailSent";
import { InvitationCreate, InvitationRevoke, Invitations } from "./operations";
import { RoleField } from "./RoleField";
import { roles } from "./roles";

export function Invite() {
  const send = useSend();
  return (
    <DialogButton label="Invite" title="Invite someone" button={{ variant: "filled", leftSection: <Plus /> }}>
      {(close) => (
        <DialogForm
          initialValues={{ email: "", role: "MEMBER" as Role }}
          submit={async (input) => (await send(InvitationCreate, { input })).invitationCreate}
          action="Send invitation"
          done="Invitation made. The list shows when its mail has gone."
          close={close}
        >
          {(form) => (
            <>
              <EmailField autoComplete="off" data-autofocus {...form.field("email")} />
              <RoleField {...form.field("role")} />
              <LocalMailNotice />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}

const mails = {
  SENDING: { label: "Sending", tone: "plain" },
  SENT: { label: "Sent", tone: "good" },
  REFUSED: { label: "Not sent", tone: "bad" },
} as const;

export function PendingInvitations() {
  const send = useSend();
  const query = useQuery({
    ...graphQuery(Invitations, {}, useTenantId()),
    refetchInterval: ({ state }) =>
      state.data?.tenant.invitations.some(({ mail }) => mail === "SENDING") ? 1000 : pollEvery,
  });
  const revoke = useAction(
    async (id: string) => (await send(InvitationRevoke, { id })).invitationRevoke,
    "Invitation revoked",
  );
  return (
    <Stack gap="xs">
      <Title order={2}>Pending invitations</Title>
      <QueryState query={query}>
        {({ tenant: { invitations } }) =>
          invitations.length === 0 ? (
            <Text c="dimmed">Nobody is waiting to join.</Text>
          ) : (
            <Rows label="Pending invitations">
              {invitations.map(({ id, email, role, expiresAt, invitedBy, mail }) => (
                <Row
                  key={id}
                  icon={<Mail />}
                  title={email}
                  detail={
                    <>
                      {roles[role].label}
                      {invitedBy && ` · Invited by ${invitedBy}`} · Expires <Time value={expiresAt} />
                      {mail === "REFUSED" && (
                        <div>The mail server did not take it. Check the address; we try again for some hours.</div>
                      )}
                    </>
                  }
                >
                  <Status tone={mails[mail].tone}>{mails[mail].label}</Status>
                  <Button
                    variant="default"
                    size="xs"
                    loading={revoke.isPending && revoke.variables === id}
                    onClick={() => revoke.mutate(id)}
                  >
                    Revoke
                  </Button>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Stack>
  );
}
