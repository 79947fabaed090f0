import { NumberInput, Text, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { formatAmount } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import type { ActionForm } from "@/components/Form";
import { DomainChooser, useDomainChoice } from "@/features/links/DomainChooser";
import { TagsField } from "@/features/links/TagsField";
import { useWorkspace } from "@/features/workspace/current";

const LinksReserve = graphql(
  `mutation LinksReserve($input: LinksReserveInput!) { linksReserve(input: $input) { ids userErrors { ...Problem } } }`,
  [Problem],
);

const blank = { count: 10 as number | string, title: "", domain: "", tags: [] as string[] };

export function BlankCodes({ onMade }: { onMade: (ids: string[]) => void }) {
  const send = useSend();
  const { pricePerLink } = useWorkspace().wallet;
  return (
    <DialogButton label="Make blank codes" title="Codes to assign later">
      {(close) => (
        <DialogForm
          initialValues={blank}
          action="Make the codes"
          close={close}
          submit={async (values) => {
            const count = Number(values.count);
            const input = { ...values, count, maxCost: count * pricePerLink.amount };
            return (await send(LinksReserve, { input })).linksReserve;
          }}
          onSuccess={({ ids }) => {
            onMade(ids);
            close();
          }}
          done="Codes made"
        >
          {(form) => <Fields form={form} />}
        </DialogForm>
      )}
    </DialogButton>
  );
}

function Fields({ form }: { form: ActionForm<typeof blank> }) {
  const { pricePerLink } = useWorkspace().wallet;
  const { count, domain } = form.fields.values;
  const cost = { ...pricePerLink, amount: Number(count) * pricePerLink.amount };
  return (
    <>
      <Text>Print them now, and give each its destination later: by scanning it, or by importing a file.</Text>
      <NumberInput
        label="How many"
        description={cost.amount > 0 && `They cost ${formatAmount(cost)}.`}
        allowDecimal={false}
        allowNegative={false}
        max={1000}
        clampBehavior="strict"
        data-autofocus
        {...form.field("count")}
      />
      <TextInput
        label="Title"
        placeholder="Store"
        description="Each gets its number after it."
        {...form.field("title")}
      />
      <TagsField label="Tags" {...form.field("tags")} />
      <DomainChooser label="Domain" choice={useDomainChoice(domain)} {...form.field("domain")} />
    </>
  );
}
