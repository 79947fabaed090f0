import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { useAction } from "@/components/useAction";
import { Records } from "@/features/domains/Dns";
import { useWorkspace } from "@/features/workspace/current";
import {
  type Company,
  CompanySignIn,
  MailDomainAdd,
  MailDomainRemove,
  MailDomainVerify,
  ScimTokenRenew,
  ScimTokenRevoke,
  TwoStepRequire,
} from "./operations";
import { Provider } from "./Provider";

export default function CompanySignInPage() {
  const query = useGraphQuery(CompanySignIn, {});
  const editable = useWorkspace().can("OWNERSHIP_WRITE");
  return (
    <Page title="Sign-in" description="How people get into this organisation and its workspaces.">
      <QueryState query={query}>
        {({ tenant: { requiresTwoStep, companySignIn: company } }) => (
          <>
            <TwoStep required={requiresTwoStep} />
            {!editable && <Notice tone="plain">Only an owner can change what follows.</Notice>}
            <MailDomains domains={company.mailDomains} editable={editable} />
            <Provider company={company} editable={editable} />
            <Directory inUse={company.usesScim} editable={editable} />
          </>
        )}
      </QueryState>
    </Page>
  );
}

function TwoStep({ required }: { required: boolean }) {
  const send = useSend();
  const change = useAction(async () => (await send(TwoStepRequire, { required: !required })).twoStepRequire, "Saved");
  return (
    <Section
      title="Two-step verification"
      description={
        required ? "Staff and clients need a code, a passkey or your own provider." : "A password alone lets people in."
      }
      actions={
        <Button variant="default" loading={change.isPending} onClick={() => change.mutate()}>
          {required ? "Stop requiring it" : "Require it"}
        </Button>
      }
    />
  );
}

function MailDomains({ domains, editable }: { domains: Company["mailDomains"]; editable: boolean }) {
  const send = useSend();
  const add = editable && (
    <DialogButton label="Add a mail domain" title="Add a mail domain">
      {(close) => (
        <DialogForm
          initialValues={{ name: "" }}
          submit={async (values) => (await send(MailDomainAdd, values)).mailDomainAdd}
          action="Add"
          close={close}
        >
          {(form) => (
            <TextInput
              label="Mail domain"
              placeholder="example.com"
              autoCapitalize="none"
              data-autofocus
              {...form.field("name")}
            />
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
  return (
    <Section
      title="Mail domains"
      description="Your provider speaks only for addresses in domains that you have proved."
      actions={add}
    >
      {domains.map((domain) => (
        <MailDomain key={domain.id} {...domain} editable={editable} />
      ))}
    </Section>
  );
}

function MailDomain({ id, name, verified, record, editable }: Company["mailDomains"][number] & { editable: boolean }) {
  const send = useSend();
  const check = useAction(async () => (await send(MailDomainVerify, { id })).mailDomainVerify, "Domain proved");
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Text fw={500}>{name}</Text>
        <Status tone={verified ? "good" : "warn"}>{verified ? "Proved" : "Waiting for DNS"}</Status>
        {editable && (
          <Group gap="xs" ml="auto">
            {!verified && (
              <Button variant="default" size="xs" loading={check.isPending} onClick={() => check.mutate()}>
                Check now
              </Button>
            )}
            <ConfirmButton
              label="Remove"
              title={`Remove ${name}?`}
              button={{ size: "xs" }}
              submit={async () => (await send(MailDomainRemove, { id })).mailDomainRemove}
            >
              Everyone who came in through your provider is signed out.
            </ConfirmButton>
          </Group>
        )}
      </Group>
      <Records label={`The record for ${name}`} records={[record]} copyable />
    </Stack>
  );
}

function Directory({ inUse, editable }: { inUse: boolean; editable: boolean }) {
  const send = useSend();
  const [token, setToken] = useState<string | null>();
  async function renew() {
    const { scimTokenRenew } = await send(ScimTokenRenew, {});
    setToken(scimTokenRenew.token);
    return scimTokenRenew;
  }
  const make = useAction(renew, "Token made");
  const actions = inUse ? (
    <>
      <ConfirmButton label="Renew token" title="Renew the token?" submit={renew}>
        The present one stops working at once.
      </ConfirmButton>
      <ConfirmButton
        label="Revoke"
        title="Revoke the token?"
        submit={async () => (await send(ScimTokenRevoke, {})).scimTokenRevoke}
      >
        Your directory can no longer add or remove people. Nobody loses their place.
      </ConfirmButton>
    </>
  ) : (
    <Button variant="default" loading={make.isPending} onClick={() => make.mutate()}>
      Make a token
    </Button>
  );
  return (
    <Section
      title="Directory (SCIM)"
      description="A person who is removed from your directory is out here at once."
      actions={editable && actions}
    >
      {inUse && <Copyable value={`${location.origin}/scim/v2`} label="the SCIM address" />}
      {inUse && token && (
        <>
          <Notice tone="warn">Copy the token now. It is not shown again.</Notice>
          <Copyable value={token} label="the token" />
        </>
      )}
    </Section>
  );
}
