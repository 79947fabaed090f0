import { Textarea } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { ConfirmButton, DialogButton, DialogForm } from "@/components/Dialog";
import { Notice, Status } from "@/components/Notice";
import { Section } from "@/components/Page";
import { Time } from "@/components/Time";
import { codeField } from "./fields";
import type { Domain } from "./operations";
import { certificateStates } from "./state";

const CertificateUpload = graphql(
  `
  mutation CertificateUpload($id: ID!, $input: CertificateInput!) {
    certificateUpload(id: $id, input: $input) { userErrors { ...Problem } }
  }
`,
  [Problem],
);

const CertificateRemove = graphql(
  `mutation CertificateRemove($id: ID!) { certificateRemove(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export function Certificate({ domain: { id, certificate } }: { domain: Domain }) {
  const send = useSend();
  const state = certificate && certificateStates[certificate.state];
  const actions = (
    <>
      {state && <Status tone={state.tone}>{state.label}</Status>}
      <Upload id={id} label={certificate?.uploaded ? "Replace" : "Upload your own"} />
      {certificate?.uploaded && (
        <ConfirmButton
          label="Remove certificate"
          title="Remove your certificate?"
          submit={async () => (await send(CertificateRemove, { id })).certificateRemove}
          done="Certificate removed"
        >
          It serves until a managed one is in place. If none can be ordered for this domain, HTTPS stops at once.
        </ConfirmButton>
      )}
    </>
  );
  return (
    <Section title="Certificate" description={<Standing certificate={certificate} />} actions={actions}>
      {certificate?.state === "EXPIRED" && <Notice tone="bad">Browsers refuse this domain’s HTTPS links.</Notice>}
      {certificate?.problem && <Notice tone="warn">{certificate.problem}</Notice>}
    </Section>
  );
}

function Standing({ certificate }: Pick<Domain, "certificate">) {
  if (!certificate) return "This service does not order certificates. HTTPS needs your own, or a proxy that has one.";
  const { state, uploaded, issuer, expiresAt, renewAt } = certificate;
  if (state === "NONE") return "One is ordered for you as soon as the name points here.";
  if (!expiresAt) return "The first one is being ordered, which usually takes a minute.";
  return (
    <>
      {issuer && `Issued by ${issuer}. `}
      {state === "EXPIRED" ? "Expired" : "Expires"} <Time value={expiresAt} />.{" "}
      {uploaded && "It was uploaded, so it is not renewed for you."}
      {!uploaded && renewAt && (
        <>
          Automatic renewal {new Date(renewAt) > new Date() ? "is" : "was"} due <Time value={renewAt} />.
        </>
      )}
    </>
  );
}

function Upload({ id, label }: { id: string; label: string }) {
  const send = useSend();
  return (
    <DialogButton label={label} title="Upload a certificate" size="lg">
      {(close) => (
        <DialogForm
          initialValues={{ chain: "", privateKey: "" }}
          submit={async (input) => (await send(CertificateUpload, { id, input })).certificateUpload}
          done="Certificate uploaded"
          action="Upload"
          close={close}
        >
          {(form) => (
            <>
              <Textarea
                label="Certificate chain"
                description="PEM, with the domain’s certificate first. You are mailed before it expires."
                data-autofocus
                {...codeField}
                {...form.field("chain")}
              />
              <Textarea
                label="Private key"
                description="PEM, with no passphrase. It is stored encrypted, and never shown again."
                {...codeField}
                {...form.field("privateKey")}
              />
            </>
          )}
        </DialogForm>
      )}
    </DialogButton>
  );
}
