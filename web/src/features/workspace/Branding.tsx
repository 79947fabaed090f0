import { ColorInput, Stack } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Section } from "@/components/Page";
import { PictureField } from "@/components/PictureField";
import { QueryState } from "@/components/QueryState";

const Look = graphql(`query Branding { tenant { branding { logo colour } } }`);
const BrandingSet = graphql(
  `mutation BrandingSet($input: BrandingInput!) { brandingSet(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

export function Branding() {
  const query = useGraphQuery(Look, {}, { refetchInterval: false });
  return (
    <Section title="Branding" description="Shared statistics and mailed reports carry this logo and colour.">
      <QueryState query={query}>{({ tenant }) => <Fields saved={tenant.branding} />}</QueryState>
    </Section>
  );
}

function Fields({ saved }: { saved: { logo: string; colour: string } }) {
  const send = useSend();
  const form = useActionForm({
    initialValues: saved,
    submit: async (input) => (await send(BrandingSet, { input })).brandingSet,
    done: "Branding saved",
  });
  return (
    <Form form={form}>
      <Stack maw={400}>
        <PictureField label="Logo" {...form.field("logo")} value={form.fields.values.logo} />
        <ColorInput
          label="Colour"
          placeholder="#1a56db"
          withEyeDropper={false}
          fixOnBlur={false}
          {...form.field("colour")}
        />
      </Stack>
      <Submit form={form} mr="auto">
        Save branding
      </Submit>
    </Form>
  );
}
