import { NativeSelect, PasswordInput, Text, Textarea, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { Copyable } from "@/components/Copy";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { keyIn, optionsOf } from "@/components/text";
import { roles } from "@/features/members/roles";
import { useWorkspace } from "@/features/workspace/current";
import { type Company, SignInProviderSet } from "./operations";

const protocols = { OIDC: { label: "OpenID Connect" }, SAML: { label: "SAML" } };
const newcomers = [
  { value: "", label: "None: they must be invited" },
  ...optionsOf(roles).filter(({ value }) => value !== "OWNER"),
];

export function Provider({ company, editable }: { company: Company; editable: boolean }) {
  const send = useSend();
  const { protocol, issuer } = company;
  const actions = (
    <>
      <DialogButton label={protocol ? "Change provider" : "Connect a provider"} title="Your provider" size="lg">
        {(close) => <ProviderForm company={company} close={close} />}
      </DialogButton>
      {protocol && (
        <ConfirmButton
          label="Disconnect"
          title="Disconnect the provider?"
          submit={async () => (await send(SignInProviderSet, { input: null })).signInProviderSet}
        >
          Everyone who came in through it is signed out.
        </ConfirmButton>
      )}
    </>
  );
  const description = protocol
    ? `${protocols[protocol].label}, at ${issuer}.`
    : "Let people sign in with their company account.";
  return <Section title="Provider" description={description} actions={editable && actions} />;
}

function ProviderForm({ company, close }: { company: Company; close: () => void }) {
  const send = useSend();
  const { id } = useWorkspace();
  const { protocol, issuer, clientId, metadata, newcomerRole } = company;
  return (
    <DialogForm
      initialValues={{
        protocol: protocol ?? "OIDC",
        issuer,
        clientId,
        clientSecret: "",
        metadata,
        newcomerRole: newcomerRole ?? "",
      }}
      submit={async (values) => {
        const input = {
          ...values,
          clientSecret: values.clientSecret || null,
          newcomerRole: keyIn(roles, values.newcomerRole),
        };
        return (await send(SignInProviderSet, { input })).signInProviderSet;
      }}
      action="Save"
      done="Provider saved"
      close={close}
    >
      {(form) => (
        <>
          <NativeSelect label="Protocol" data={optionsOf(protocols)} {...form.field("protocol")} />
          {form.fields.values.protocol === "OIDC" ? (
            <>
              <Text>Give your provider this redirect address.</Text>
              <Copyable value={`${location.origin}/auth/sso/callback`} label="the redirect address" />
              <TextInput label="Issuer" placeholder="https://" {...form.field("issuer")} />
              <TextInput label="Client ID" {...form.field("clientId")} />
              <PasswordInput
                label="Client secret"
                description={protocol === "OIDC" && "Leave it empty to keep the present one."}
                autoComplete="off"
                {...form.field("clientSecret")}
              />
            </>
          ) : (
            <>
              <Text>Give your provider this as the entity ID and as the reply address.</Text>
              <Copyable value={`${location.origin}/auth/saml/${id}`} label="the entity ID" />
              <Textarea
                label="The provider’s metadata"
                description="The XML file’s text."
                rows={6}
                {...form.field("metadata")}
              />
            </>
          )}
          <NativeSelect
            label="Role of a newcomer"
            description="Staff have their role in every workspace."
            data={newcomers}
            {...form.field("newcomerRole")}
          />
        </>
      )}
    </DialogForm>
  );
}
