import { Progress, SimpleGrid, Stack } from "@mantine/core";
import { Figure } from "@/components/Figure";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { count } from "@/components/text";
import type { Usage, Wallet } from "./wallet";

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

export function Balance({ wallet: { balance, debt, pricePerLink, linksLeft } }: { wallet: Wallet }) {
  return (
    <>
      {debt.amount > 0 && (
        <Notice tone="bad">
          This workspace owes <Money {...debt} />. New links wait until that is paid, and the next money in pays it
          first. Existing links keep working.
        </Notice>
      )}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <Figure label="Balance" detail={linksLeft !== null && `Buys ${count(linksLeft, "link")}`}>
          <Money {...balance} />
        </Figure>
        <Figure label="Price of a link">{pricePerLink.amount > 0 ? <Money {...pricePerLink} /> : "Free"}</Figure>
      </SimpleGrid>
    </>
  );
}

export function UsageSection({ usage, terms }: { usage: Usage; terms: Wallet["terms"] }) {
  return (
    <Section title="Usage">
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Quota label="Links" used={usage.links} quota={terms.linkQuota} />
        <Quota label="Domains" used={usage.domains} quota={terms.domainQuota} />
        <Quota label="Members" used={usage.members} quota={terms.memberQuota} />
        <Figure
          label="Bot share"
          detail={`${count(usage.botClicks, "click")} by bots, ${usage.clicks.toLocaleString()} by people`}
        >
          {percent.format(usage.botShare)}
        </Figure>
      </SimpleGrid>
    </Section>
  );
}

function Quota({ label, used, quota }: { label: string; used: number; quota: number | null }) {
  return (
    <Stack gap={6}>
      <Figure label={label} detail={quota === null ? "No limit" : `of ${quota.toLocaleString()} allowed`}>
        {used.toLocaleString()}
      </Figure>
      {quota !== null && (
        <Progress
          aria-label={`${label} used`}
          size="sm"
          value={used >= quota ? 100 : Math.floor((100 * used) / quota)}
          color={used >= quota ? "red" : undefined}
        />
      )}
    </Stack>
  );
}
