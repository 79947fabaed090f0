import { Button, Group, Text } from "@mantine/core";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import type { Amount } from "@/components/amounts";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { ButtonLink } from "@/components/RouterLinks";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { useUsableDomains } from "@/features/links/DomainChooser";
import { DailyLimit } from "@/features/trust/Limits";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useWorkspace } from "@/features/workspace/current";
import { optionsIn } from "./OptionsForm";
import { type Import, ImportConfigure, type ImportPreview, ImportWallet } from "./operations";
import { useCanImport } from "./useImport";

/** Links that would not act as at their source go in only after an answer of their own. */
export function Losses({ job, preview: { losses } }: { job: Import; preview: ImportPreview }) {
  const send = useSend();
  const canImport = useCanImport();
  const accepted = job.options.acceptLosses;
  const toggle = useAction(async () => {
    const input = { ...optionsIn(job), acceptLosses: !accepted };
    return (await send(ImportConfigure, { id: job.id, input })).importConfigure;
  }, "Reading the rows again");
  if (losses.length === 0) return null;
  return (
    <Notice tone="warn">
      <Text fw={600}>Some links would not act as they do now</Text>
      {losses.map(({ what, rows }) => (
        <Text key={what}>
          In {count(rows, "row")}, the link would lose {what}.
        </Text>
      ))}
      <Text mt="xs">{accepted ? "You chose to import them all the same." : "Those rows are left out."}</Text>
      {canImport && (
        <Button variant="default" size="xs" mt="xs" loading={toggle.isPending} onClick={() => toggle.mutate()}>
          {accepted ? "Leave them out" : "Include them all the same"}
        </Button>
      )}
    </Notice>
  );
}

export function Remarks({ preview: { warnings } }: { preview: ImportPreview }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      {warnings.map((warning) => (
        <Text key={warning} style={{ overflowWrap: "anywhere" }}>
          {warning}
        </Text>
      ))}
    </Notice>
  );
}

/** Warns of rows that will not keep their short domain. */
export function MovedDomains({ job, preview }: { job: Import; preview: ImportPreview }) {
  const send = useSend();
  const { id: tenantId, can } = useWorkspace();
  const canImport = useCanImport();
  const again = useAction(
    async () => (await send(ImportConfigure, { id: job.id, input: optionsIn(job) })).importConfigure,
    "Reading the rows again",
  );
  const moved = preview.domains.filter(({ from, to }) => from !== "" && from !== to);
  if (moved.length === 0) return null;
  return (
    <Notice tone="warn">
      <Text fw={600}>Links that are already printed or shared will not reach these</Text>
      {moved.map(({ from, to, rows }) => (
        <Text key={`${from} ${to}`}>
          {count(rows, "row")} from <b>{from}</b> will be on <b>{to}</b>.
        </Text>
      ))}
      <Text mt="xs">
        If the old domain is yours, {can("DOMAINS_WRITE") ? "add and prove it" : "ask an admin to add it"} under Domains
        first, then {job.options.domain ? "choose it in the options" : "preview again"}. A link cannot move to another
        domain later.
      </Text>
      <Group gap="xs" mt="xs" className="hidden-if-empty">
        {can("DOMAINS_WRITE") && (
          <ButtonLink to="/w/$tenantId/domains" params={{ tenantId }} variant="default" size="xs">
            Go to Domains
          </ButtonLink>
        )}
        {canImport && !job.options.domain && (
          <Button variant="default" size="xs" loading={again.isPending} onClick={() => again.mutate()}>
            Preview again
          </Button>
        )}
      </Group>
    </Notice>
  );
}

/** Warns a workspace that is not yet trusted that the day's limit will pause the run. */
export function DailyAllowance({ preview }: { preview: ImportPreview }) {
  const standing = useStanding();
  const usable = useUsableDomains();
  if (!standing || standing.dailyLinks === null) return null;
  const isLimited = (to: string) =>
    !isTrustedOn(
      standing,
      usable.find(({ hostname }) => hostname === to),
    );
  const limited = preview.domains.reduce((sum, { to, rows }) => sum + (isLimited(to) ? rows : 0), 0);
  const left = Math.max(0, standing.dailyLinks - standing.linksToday);
  if (Math.min(limited, preview.new) <= left) return null;
  return (
    <Notice tone="warn" action={<DailyLimit standing={standing} />}>
      {left > 0
        ? `The import will pause at the day’s limit, after ${count(left, "more link")}.`
        : "More links can be made tomorrow, or once the day’s limit is raised."}
    </Notice>
  );
}

/** A cost beside the wallet's balance, with a way to add what is missing. */
export function Cost({ cost, label = "The new links cost" }: { cost: Amount; label?: string }) {
  const { id: tenantId, can } = useWorkspace();
  const wallet = useGraphQuery(ImportWallet, {}, { enabled: cost.amount > 0 }).data?.tenant.wallet;
  if (cost.amount === 0) return null;
  const missing = wallet ? cost.amount + wallet.debt.amount - wallet.balance.amount : 0;
  const addFunds = missing > 0 && can("WALLET_WRITE") && (
    <ButtonLink to="/w/$tenantId/billing" params={{ tenantId }} variant="default" size="xs">
      Add funds
    </ButtonLink>
  );
  return (
    <Notice tone={missing > 0 ? "warn" : "plain"} action={addFunds}>
      {label}{" "}
      <b>
        <Money {...cost} />
      </b>
      .{" "}
      {wallet && (
        <>
          {wallet.debt.amount > 0 ? "You owe" : "Your balance is"}{" "}
          <Money {...(wallet.debt.amount > 0 ? wallet.debt : wallet.balance)} />.{" "}
        </>
      )}
      {missing > 0 && (
        <>
          {addFunds ? "Add" : "Ask an admin to add"} <Money amount={missing} currency={cost.currency} /> to import them
          all. An import waits while the wallet is empty.
        </>
      )}
    </Notice>
  );
}
