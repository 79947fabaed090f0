import { Anchor, Group, Paper, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useHotkeys } from "@mantine/hooks";
import { Check, Link2 } from "lucide-react";
import { useEffect, useState } from "react";
import { useSend } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { CopyButton } from "@/components/Copy";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { ButtonLink } from "@/components/RouterLinks";
import { readable, shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import type { Payload } from "@/components/useAction";
import { useIdempotencyKey } from "@/components/useIdempotencyKey";
import { rateOf } from "@/features/prices/tariff";
import { DailyLimit } from "@/features/trust/Limits";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useWorkspace } from "@/features/workspace/current";
import { DomainChooser, useDomainChoice } from "./DomainChooser";
import { keepDraft, readDraft } from "./draft";
import { MoreOptions } from "./editor/MoreOptions";
import { blankLink, changesBetween, type LinkValues, refuseUnfinished } from "./editor/values";
import classes from "./links.module.css";
import { LinkCreate, LinkPrice } from "./operations";

const AliasProblem = graphql(`
  query AliasProblem($alias: String!, $domain: String) { aliasProblem(alias: $alias, domain: $domain) { message } }
`);

// There, taking the focus would cover the list with a keyboard.
const onTouchScreen = matchMedia("(pointer: coarse)").matches;

/** The form at the top of the list, which keeps a draft. Given `copyOf`, it starts from that and keeps none. */
export function CreateLink({ copyOf }: { copyOf?: LinkValues }) {
  const send = useSend();
  const [made, setMade] = useState<string>();
  // As a key, it closes the options for the next link.
  const [linksMade, setLinksMade] = useState(0);
  const { id: tenantId } = useWorkspace();
  const [initialValues] = useState(() => copyOf ?? readDraft(tenantId));
  const attempt = useIdempotencyKey();
  const form = useActionForm({
    initialValues,
    submit: async (values): Promise<Payload & { link: { shortUrl: string } | null }> => {
      setMade(undefined);
      const refusal = refuseUnfinished(blankLink, values);
      if (refusal) return refusal;
      const wanted = {
        ...changesBetween(blankLink, values),
        url: values.url,
        domain: choice.hostname,
        alias: values.alias.trim() || null,
      };
      return (await send(LinkCreate, { input: { ...wanted, idempotencyKey: attempt.keyFor(wanted) } })).linkCreate;
    },
    onSuccess: ({ link }, { domain }): void => {
      attempt.forget();
      form.fields.setValues({ ...blankLink, domain });
      // The screen may have been left while the link was being made.
      if (!copyOf) keepDraft(tenantId, blankLink);
      setLinksMade(linksMade + 1);
      setMade(link?.shortUrl);
    },
  });
  const { values, errors } = form.fields;
  const choice = useDomainChoice(values.domain);
  const standing = useStanding();
  const trusted = isTrustedOn(standing, choice.chosen);
  const verdict = useAliasVerdict(values.alias.trim(), choice.hostname);
  useHotkeys(copyOf ? [] : [["c", () => form.fields.getInputNode("url")?.focus()]]);
  useEffect(() => {
    if (!copyOf) keepDraft(tenantId, { ...values, domain: choice.hostname ?? "" });
  }, [copyOf, tenantId, values, choice.hostname]);

  if (copyOf && made) return <NewLink shortUrl={made} />;
  const aside = (
    <>
      {standing && !trusted && <DailyLimit standing={standing} />}
      <Price />
    </>
  );
  return (
    <Paper component="section" aria-label={copyOf ? "The copy" : "New link"} withBorder p="sm" bg="var(--canvas)">
      <Form form={form}>
        <div className={classes.create} data-begun={!!(values.url || values.alias)}>
          <TextInput
            aria-label="Destination URL"
            placeholder="Paste a long URL"
            inputMode="url"
            autoCapitalize="none"
            autoComplete="off"
            autoFocus={!onTouchScreen}
            leftSection={<Link2 />}
            disabled={form.fields.values.page.shown}
            {...form.field("url")}
          />
          <div className={classes.naming}>
            <DomainChooser
              choice={choice}
              aria-label="Domain"
              {...form.field("domain")}
              onChange={({ target }) => {
                form.fields.setFieldValue("domain", target.value);
                form.fields.clearFieldError("alias");
              }}
            />
            <TextInput
              aria-label="Alias"
              placeholder="Alias (optional)"
              autoCapitalize="none"
              autoComplete="off"
              spellCheck={false}
              {...form.field("alias")}
              error={errors.alias ?? verdict?.message}
              description={verdict === null && !errors.alias && "This alias is free."}
              descriptionProps={{ c: "var(--good)", role: "status" }}
              rightSection={verdict === null && <Check color="var(--good)" />}
            />
          </div>
          <Submit form={form}>Shorten</Submit>
        </div>
        <MoreOptions key={linksMade} form={form} trusted={trusted} aside={aside} />
        {made && <NewLink shortUrl={made} />}
      </Form>
    </Paper>
  );
}

/** The alias's problem; null if it is free; undefined while that is not known. */
function useAliasVerdict(alias: string, domain?: string) {
  const [settled] = useDebouncedValue(alias, 250);
  const current = alias !== "" && alias === settled;
  const { data } = useGraphQuery(
    AliasProblem,
    { alias: settled, domain },
    { enabled: current, refetchInterval: false },
  );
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
  const { id: tenantId, isBilled } = useWorkspace();
  const wallet = useGraphQuery(LinkPrice, {}, { enabled: isBilled }).data?.tenant.wallet;
  if (!wallet || !isBilled) return null;
  const owes = wallet.debt.amount > 0;
  const short = owes || wallet.linksLeft === 0;
  return (
    <Group gap="xs">
      <Text size="xs" c={short ? "var(--mantine-color-error)" : "dimmed"}>
        {wallet.includedLinks > 0
          ? `${count(wallet.includedLinks, "link")} left in the plan`
          : rateOf(wallet.pricePerThousand, wallet.balance.currency).inWords}{" "}
        · {owes ? "You owe" : "Balance"} <Money {...(owes ? wallet.debt : wallet.balance)} />
      </Text>
      {short && (
        <ButtonLink to="/w/$tenantId/billing" params={{ tenantId }} variant="default" size="compact-xs">
          Add funds
        </ButtonLink>
      )}
    </Group>
  );
}
