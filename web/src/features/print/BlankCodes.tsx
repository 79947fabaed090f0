import { NumberInput, Text, TextInput } from "@mantine/core";
import { type RefObject, useEffect, useRef } from "react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { formatAmount } from "@/components/amounts";
import { DialogButton, DialogForm } from "@/components/Dialog";
import type { ActionForm } from "@/components/Form";
import { useLinkCost } from "@/features/billing/useLinkCost";
import { DomainChooser, useDomainChoice } from "@/features/links/DomainChooser";
import { TagsField } from "@/features/links/TagsField";

const LinksReserve = graphql(
  `mutation LinksReserve($input: LinksReserveInput!) { linksReserve(input: $input) { ids userErrors { ...Problem } } }`,
  [Problem],
);

const blank = { count: 10 as number | string, title: "", domain: "", tags: [] as string[] };

export function BlankCodes({ onMade }: { onMade: (ids: string[]) => void }) {
  return (
    <DialogButton label="Make blank codes" title="Codes to assign later">
      {(close) => <BlankForm onMade={onMade} close={close} />}
    </DialogButton>
  );
}

function BlankForm({ onMade, close }: { onMade: (ids: string[]) => void; close: () => void }) {
  const send = useSend();
  const shown = useRef<number>(undefined);
  return (
    <DialogForm
      initialValues={blank}
      action="Make the codes"
      close={close}
      submit={async (values) => {
        const input = { ...values, count: Number(values.count), maxCost: shown.current };
        return (await send(LinksReserve, { input })).linksReserve;
      }}
      onSuccess={({ ids }) => {
        onMade(ids);
        close();
      }}
      done="Codes made"
    >
      {(form) => <Fields form={form} shown={shown} />}
    </DialogForm>
  );
}

function Fields({ form, shown }: { form: ActionForm<typeof blank>; shown: RefObject<number | undefined> }) {
  const { count, domain } = form.fields.values;
  const cost = useLinkCost(Number(count));
  useEffect(() => {
    shown.current = cost?.amount;
  });
  return (
    <>
      <Text>Print them now, and give each its destination later: by scanning it, or by importing a file.</Text>
      <NumberInput
        label="How many"
        description={!!cost?.amount && `They cost ${formatAmount(cost)}.`}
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
