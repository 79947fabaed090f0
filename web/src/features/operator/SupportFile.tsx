import { Text, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { destinationInWords } from "@/features/links/view";
import { roles } from "@/features/members/roles";

const File = graphql(`
  query SupportFile($tenantId: ID!) {
    supportFile(tenantId: $tenantId) {
      members { name email role hasTwoStep resetDueAt }
      domains { hostname verified }
      links { address url blocked }
      refusals { code message at }
    }
  }
`);
const TwoStepResetBegin = graphql(
  `
  mutation TwoStepResetBegin($email: String!, $reason: String!) {
    twoStepResetBegin(email: $email, reason: $reason) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

export function SupportFile({ tenantId }: { tenantId: string }) {
  const query = useGraphQuery(File, { tenantId });
  return (
    <QueryState query={query}>
      {({ supportFile: { members, domains, links, refusals } }) => (
        <>
          <Part title="Recent refusals">
            {refusals.map(({ code, message, at }) => (
              <Row
                key={code}
                title={message}
                detail={
                  <>
                    {code} · <Time value={at} precise />
                  </>
                }
              />
            ))}
          </Part>
          <Part title="Members">
            {members.map(({ name, email, role, hasTwoStep, resetDueAt }) => (
              <Row key={email} title={name} detail={`${roles[role].label} · ${email}`}>
                {resetDueAt && (
                  <Status tone="warn">
                    Two-step resets <Time value={resetDueAt} precise />
                  </Status>
                )}
                {hasTwoStep && !resetDueAt && <ResetTwoStep email={email} />}
              </Row>
            ))}
          </Part>
          <Part title="Domains">
            {domains.map(({ hostname, verified }) => (
              <Row key={hostname} title={hostname}>
                <Status tone={verified ? "good" : "warn"}>{verified ? "Verified" : "Not verified"}</Status>
              </Row>
            ))}
          </Part>
          <Part title="Newest links">
            {links.map(({ address, url, blocked }) => (
              <Row key={address} title={address} detail={destinationInWords(url).slice(0, 200)}>
                {blocked && <Status tone="bad">Blocked</Status>}
              </Row>
            ))}
          </Part>
        </>
      )}
    </QueryState>
  );
}

function Part({ title, children }: { title: string; children: ReactNode[] }) {
  return (
    <Section title={title} description={children.length === 0 && "None."}>
      {children.length > 0 && <Rows label={title}>{children}</Rows>}
    </Section>
  );
}

function ResetTwoStep({ email }: { email: string }) {
  return (
    <DialogButton label="Reset two-step" title="Reset two-step verification?" button={{ size: "xs" }}>
      {(close) => (
        <DialogForm
          initialValues={{ reason: "" }}
          submit={async ({ reason }) => (await send(TwoStepResetBegin, { email, reason })).twoStepResetBegin}
          action="Begin the reset"
          done="The reset has begun"
          danger
          close={close}
        >
          {(form) => (
            <>
              <Text>{email} is mailed now, and can refuse. Otherwise it is turned off in 72 hours.</Text>
              <TextInput
                label="Reason"
                description="It goes in their workspaces’ audit logs."
                data-autofocus
                {...form.field("reason")}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
