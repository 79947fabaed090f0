import { Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { Copyable } from "@/components/Copy";
import { Form, Submit, useActionForm } from "@/components/Form";
import { QueryState } from "@/components/QueryState";
import { TimeField } from "@/components/TimeField";
import { refuseHalfTyped, toInstant, toTyped } from "@/components/times";
import { refuse, useAction } from "@/components/useAction";
import { hasEnded, type SharedPage, type Shown, StatsShareCreate, StatsShareRevoke, StatsShares } from "./operations";

export function PageForm(shown: Shown) {
  const query = useGraphQuery(StatsShares, shown);
  return (
    <>
      <Text c="dimmed">
        Anyone with the address can read these figures, for any range and without signing in. They see no titles,
        destinations, customers or single clicks.
      </Text>
      <QueryState query={query}>
        {({ statsShares }) => {
          const page = statsShares.find((page) => !hasEnded(page));
          return <Options key={JSON.stringify(page)} shown={shown} page={page} />;
        }}
      </QueryState>
    </>
  );
}

function Options({ shown, page }: { shown: Shown; page?: SharedPage }) {
  const send = useSend();
  const revoke = useAction(
    async (id: string) => (await send(StatsShareRevoke, { id })).statsShareRevoke,
    "Sharing stopped",
  );
  const form = useActionForm({
    initialValues: {
      hasPassword: page?.hasPassword ?? false,
      password: "",
      endsAt: toTyped(page?.endsAt ?? null, "end"),
      withConversions: page?.withConversions ?? false,
    },
    submit: async ({ hasPassword, password, endsAt, withConversions }) => {
      if (hasPassword && !password && !page?.hasPassword)
        return refuse("password", "Enter a password, or ask for none.");
      // Absent keeps the present password, and null removes it.
      const options = {
        password: hasPassword ? password || undefined : null,
        endsAt: toInstant(endsAt, "end"),
        withConversions,
      };
      return refuseHalfTyped({ endsAt }) ?? (await send(StatsShareCreate, { ...shown, options })).statsShareCreate;
    },
    done: page ? "Saved" : "Sharing started",
  });
  return (
    <Form form={form}>
      {page && <Copyable value={page.url} label="the address" />}
      <Checkbox label="Show leads, sales and revenue" {...form.field("withConversions", { type: "checkbox" })} />
      <Checkbox label="Ask for a password" {...form.field("hasPassword", { type: "checkbox" })} />
      {form.fields.values.hasPassword && (
        <TextInput
          label="Page password"
          description={page?.hasPassword ? "Leave it empty to keep the present one." : "It is not shown again."}
          autoComplete="off"
          spellCheck={false}
          {...form.field("password")}
        />
      )}
      <TimeField
        label="Ends"
        description="A date alone lasts through that day. Empty means never."
        {...form.field("endsAt")}
      />
      {page && <Text c="dimmed">If you stop sharing, this address never works again.</Text>}
      <Group justify="flex-end" gap="xs">
        {page && (
          <>
            <Button
              variant="default"
              c="var(--mantine-color-error)"
              loading={revoke.isPending}
              onClick={() => revoke.mutate(page.id)}
            >
              Stop sharing
            </Button>
            <Button component="a" href={page.url} target="_blank" rel="noreferrer" variant="default">
              Open
            </Button>
          </>
        )}
        <Submit form={form}>{page ? "Save" : "Create an address"}</Submit>
      </Group>
    </Form>
  );
}
