import { Button, Image, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { Copyable } from "@/components/Copy";
import { DialogButton, DialogForm } from "@/components/Dialog";
import { Section } from "@/components/Page";
import { count } from "@/components/text";
import { CodeField } from "@/features/auth/fields";
import { PasswordGate } from "./PasswordGate";

const TotpBegin = graphql(
  `
  mutation TotpBegin($input: PasswordInput!) { totpBegin(input: $input) { secret qrCode userErrors { ...Problem } } }
`,
  [Problem],
);

const TotpConfirm = graphql(
  `
  mutation TotpConfirm($input: TotpConfirmInput!) {
    totpConfirm(input: $input) { recoveryCodes userErrors { ...Problem } }
  }
`,
  [Problem],
);

const TotpDisable = graphql(
  `
  mutation TotpDisable($input: PasswordInput!) { totpDisable(input: $input) { userErrors { ...Problem } } }
`,
  [Problem],
);

const RecoveryCodesRenew = graphql(
  `
  mutation RecoveryCodesRenew($input: PasswordInput!) {
    recoveryCodesRenew(input: $input) { recoveryCodes userErrors { ...Problem } }
  }
`,
  [Problem],
);

type StepProps = { close: () => void };

export function TwoStep() {
  const { totpEnabled, recoveryCodesLeft } = useViewer();
  return (
    <Section
      title="Two-step verification"
      description={
        totpEnabled
          ? `On, with ${count(recoveryCodesLeft, "recovery code")} left.`
          : "Off. Add a code from an authenticator app to each sign-in."
      }
      actions={
        <>
          {totpEnabled && (
            <DialogButton label="New recovery codes" title="New recovery codes">
              {(close) => <Renew close={close} />}
            </DialogButton>
          )}
          <DialogButton label={totpEnabled ? "Turn off" : "Turn on"} title="Two-step verification">
            {(close) => <Switch close={close} />}
          </DialogButton>
        </>
      }
    />
  );
}

function Switch({ close }: StepProps) {
  // As it was when the dialog opened: the recovery codes must stay in view once it is on.
  const [wasOn] = useState(useViewer().totpEnabled);
  if (!wasOn) return <TurnOn close={close} />;
  return (
    <PasswordGate
      submit={async (input) => (await send(TotpDisable, { input })).totpDisable}
      action="Turn off"
      done="Two-step verification is off"
      danger
      close={close}
    >
      Signing in will no longer ask for a code.
    </PasswordGate>
  );
}

function TurnOn({ close }: StepProps) {
  const [setup, setSetup] = useState<{ secret: string | null; qrCode: string | null }>();
  const [codes, setCodes] = useState<string[] | null>(null);

  if (codes) return <RecoveryCodes codes={codes} close={close} />;
  if (!setup?.secret) {
    return (
      <PasswordGate
        submit={async (input) => (await send(TotpBegin, { input })).totpBegin}
        onSuccess={(result) => setSetup(result)}
        action="Continue"
        close={close}
      >
        You will need an authenticator app on your phone.
      </PasswordGate>
    );
  }
  const { secret, qrCode } = setup;
  return (
    <DialogForm
      initialValues={{ code: "" }}
      submit={async ({ code }) => (await send(TotpConfirm, { input: { code: code.replaceAll(" ", "") } })).totpConfirm}
      onSuccess={(result) => setCodes(result.recoveryCodes)}
      action="Turn on"
      close={close}
    >
      {(form) => (
        <>
          <Text>
            Scan this with your authenticator app, or type in the key. Then enter the code that the app shows.
          </Text>
          <Image src={qrCode} alt="QR code of the key" w={192} h={192} p="sm" bg="white" radius="md" mx="auto" />
          <Copyable value={secret} label="the key" />
          <CodeField inputMode="numeric" autoFocus {...form.field("code")} />
        </>
      )}
    </DialogForm>
  );
}

function Renew({ close }: StepProps) {
  const [codes, setCodes] = useState<string[] | null>(null);
  if (codes) return <RecoveryCodes codes={codes} close={close} />;
  return (
    <PasswordGate
      submit={async (input) => (await send(RecoveryCodesRenew, { input })).recoveryCodesRenew}
      onSuccess={(result) => setCodes(result.recoveryCodes)}
      action="Replace codes"
      close={close}
    >
      Your old recovery codes will stop working.
    </PasswordGate>
  );
}

function RecoveryCodes({ codes, close }: StepProps & { codes: string[] }) {
  return (
    <Stack>
      <Text>
        Keep these recovery codes somewhere safe. Each signs you in once without your phone, and they are not shown
        again.
      </Text>
      <Copyable value={codes.join("\n")} label="the recovery codes" />
      <Button ml="auto" onClick={close} autoFocus>
        Done
      </Button>
    </Stack>
  );
}
