import { Button, Checkbox, Input, NativeSelect, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useSend } from "@/api/client";
import { graphql, Problem, type Scope } from "@/api/graphql";
import { Copyable } from "@/components/Copy";
import { DialogForm } from "@/components/Dialog";
import { useWorkspace } from "@/features/workspace/current";
import { allScopes, broughtBy, offered, scopeLabels } from "./scopes";

const ApiKeyCreate = graphql(
  `
  mutation ApiKeyCreate($input: ApiKeyCreateInput!) {
    apiKeyCreate(input: $input) { secret userErrors { ...Problem } }
  }
`,
  [Problem],
);

const lifetimes = [
  { value: "", label: "Never" },
  { value: "7", label: "In 7 days" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
];

export function CreateKey({ close }: { close: () => void }) {
  const send = useSend();
  const scopes = allScopes.filter(useWorkspace().can);
  const [secret, setSecret] = useState<string | null>(null);

  if (secret) {
    return (
      <Stack>
        <Text>Copy the key now, since it is shown only this once. Send it as a bearer token.</Text>
        <Copyable value={secret} label="the key" />
        <Button ml="auto" onClick={close} autoFocus>
          Done
        </Button>
      </Stack>
    );
  }
  return (
    <DialogForm
      initialValues={{
        name: "",
        scopes: ["LINKS_READ", "LINKS_WRITE", "ANALYTICS_READ"] as Scope[],
        days: "",
        test: false,
      }}
      submit={async ({ days, ...values }) => {
        const expiresAt = days ? new Date(Date.now() + Number(days) * 86_400_000).toISOString() : null;
        return (
          await send(ApiKeyCreate, { input: { ...values, scopes: offered(values.scopes, values.test), expiresAt } })
        ).apiKeyCreate;
      }}
      onSuccess={(result) => setSecret(result.secret)}
      action="Create key"
      close={close}
    >
      {(form) => (
        <>
          <TextInput
            label="Name"
            placeholder="What will use it"
            autoComplete="off"
            data-autofocus
            {...form.field("name")}
          />
          <Checkbox
            label="Test key"
            description="It works in a sandbox, whose links are free, last a day and lead only to a test page."
            radius="sm"
            {...form.field("test", { type: "checkbox" })}
          />
          <Permissions offered={offered(scopes, form.fields.values.test)} {...form.field("scopes")} />
          <NativeSelect label="Expires" data={lifetimes} {...form.field("days")} />
        </>
      )}
    </DialogForm>
  );
}

type PermissionsProps = { offered: Scope[]; value?: Scope[]; onChange: (scopes: Scope[]) => void; error?: ReactNode };

/** It shows all that the key will have: a permission that another brings is ticked, and says why. */
function Permissions({ offered, value: chosen = [], onChange, error }: PermissionsProps) {
  return (
    <Input.Wrapper label="Permissions" labelElement="div" role="group" aria-label="Permissions" error={error}>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" my={6}>
        {offered.map((scope) => {
          const cause = broughtBy(scope, chosen);
          return (
            <Checkbox
              key={scope}
              label={scopeLabels[scope]}
              description={cause && `Comes with “${scopeLabels[cause]}”`}
              radius="sm"
              checked={!!cause || chosen.includes(scope)}
              aria-disabled={!!cause}
              onChange={({ target }) =>
                cause || onChange(target.checked ? [...chosen, scope] : chosen.filter((other) => other !== scope))
              }
            />
          );
        })}
      </SimpleGrid>
    </Input.Wrapper>
  );
}
