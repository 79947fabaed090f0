import { Anchor, Group, Paper, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { Check, Link2 } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { CopyButton } from "@/components/Copy";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { ButtonLink } from "@/components/RouterLinks";
import { readable, shortName } from "@/components/shortUrls";
import { useIdempotencyKey } from "@/components/useIdempotencyKey";
import { isBilled } from "@/features/billing/wallet";
import { DailyLimit } from "@/features/trust/Limits";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useWorkspace } from "@/features/workspace/current";
import { DomainChooser, useDomainChoice } from "./DomainChooser";
import { dropDraft, keepDraft, readDraft } from "./draft";
import { MoreOptions } from "./editor/MoreOptions";
import { blankLink, changesBetween, refuseMissingPassword } from "./editor/values";
import { LinkCreate, LinkPrice } from "./operations";
import { PrivateField } from "./PrivateField";

const AliasProblem = graphql(`
  query AliasProblem($alias: String!, $domain: String) { aliasProblem(alias: $alias, domain: $domain) { message } }
`);

// There, taking the focus would cover the list with a keyboard.
const onTouchScreen = matchMedia("(pointer: coarse)").matches;

export function CreateLink() {
  const send = useSend();
  const [made, setMade] = useState<string>();
  // As a key, it closes the options for the next link.
  const [linksMade, setLinksMade] = useState(0);
  const { id: tenantId } = useWorkspace();
  const attempt = useIdempotencyKey();
  const choice = useDomainChoice();
  const domain = choice.hostname;
  const standing = useStanding();
  const trusted = isTrustedOn(standing, choice.chosen);
  const form = useActionForm({
    initialValues: readDraft(tenantId),
    submit: async (values) => {
      setMade(undefined);
      const refusal = refuseMissingPassword(blankLink, values);
      if (refusal) return refusal;
      const wanted = {
        ...changesBetween(blankLink, values),
        url: values.url,
        domain,
        alias: values.alias.trim() || null,
      };
      const input = { ...wanted, idempotencyKey: attempt.keyFor(wanted) };
      const { linkCreate } = await send(LinkCreate, { input });
      if (linkCreate.userErrors.some(({ code }) => code === "INSUFFICIENT_FUNDS")) keepDraft(tenantId, values);
      else dropDraft(tenantId);
      return linkCreate;
    },
    onSuccess: ({ link }): void => {
      attempt.forget();
      form.fields.setValues(blankLink);
      setLinksMade(linksMade + 1);
      setMade(link?.shortUrl);
    },
  });
  const verdict = useAliasVerdict(form.fields.values.alias.trim(), domain);
  useHotkeys([["c", () => form.fields.getInputNode("url")?.focus()]]);

  return (
    <Paper component="section" aria-label="New link" withBorder p="md" bg="var(--canvas)">
      <Form form={form}>
        <Group gap="xs" align="flex-start">
          <TextInput
            aria-label="Destination URL"
            placeholder="Paste a long URL"
            inputMode="url"
            autoCapitalize="none"
            autoComplete="off"
            autoFocus={!onTouchScreen}
            leftSection={<Link2 />}
            flex="100 1 18rem"
            {...form.field("url")}
          />
          <DomainChooser {...choice} onChange={() => form.fields.clearFieldError("alias")} />
          <TextInput
            aria-label="Alias"
            placeholder="Alias (optional)"
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            flex="1 1 12rem"
            miw={0}
            {...form.field("alias")}
            error={form.fields.errors.alias ?? verdict?.message}
            description={verdict === null && !form.fields.errors.alias && "This alias is free."}
            descriptionProps={{ c: "var(--good)", role: "status" }}
            rightSection={verdict === null && <Check color="var(--good)" />}
          />
          <Submit form={form}>Shorten</Submit>
        </Group>
        {(trusted || form.fields.values.private) && <PrivateField {...form.field("private", { type: "checkbox" })} />}
        <MoreOptions key={linksMade} form={form} />
        {made && <NewLink shortUrl={made} />}
      </Form>
      <Group mt="xs" gap="xs" justify="space-between" className="hidden-if-empty">
        <Price />
        {standing && !trusted && <DailyLimit standing={standing} />}
      </Group>
    </Paper>
  );
}

/** The alias's problem; null if it is free; undefined while that is not known. */
function useAliasVerdict(alias: string, domain?: string) {
  const [settled] = useDebouncedValue(alias, 250);
  const current = alias !== "" && alias === settled;
  const { data } = useGraphQuery(AliasProblem, { alias: settled, domain }, { enabled: current });
  return current ? data?.aliasProblem : undefined;
}

function NewLink({ shortUrl }: { shortUrl: string }) {
  return (
    <Notice tone="good">
      <Group justify="space-between" wrap="nowrap">
        <div role="status">
          <Text size="xs" c="dimmed">
            Your link is ready
          </Text>
          <Anchor href={shortUrl} target="_blank" rel="noreferrer" c="inherit" fw={600}>
            {shortName(shortUrl)}
          </Anchor>
        </div>
        <CopyButton value={readable(shortUrl)} autoFocus />
      </Group>
    </Notice>
  );
}

function Price() {
  const { id: tenantId } = useWorkspace();
  const wallet = useGraphQuery(LinkPrice, {}).data?.tenant.wallet;
  if (!wallet || !isBilled(wallet)) return null;
  const owes = wallet.debt.amount > 0;
  const short = owes || wallet.balance.amount < wallet.pricePerLink.amount;
  return (
    <Group gap="xs">
      <Text size="xs" c={short ? "var(--mantine-color-error)" : "dimmed"}>
        <Money {...wallet.pricePerLink} /> a link · {owes ? "You owe" : "Balance"}{" "}
        <Money {...(owes ? wallet.debt : wallet.balance)} />
      </Text>
      {short && (
        <ButtonLink to="/w/$tenantId/billing" params={{ tenantId }} variant="default" size="xs">
          Add funds
        </ButtonLink>
      )}
    </Group>
  );
}
