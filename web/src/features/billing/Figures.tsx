import { Progress, SimpleGrid, Stack } from "@mantine/core";
import { Figure } from "@/components/Figure";
import { Money } from "@/components/Money";
import { Notice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { count } from "@/components/text";
import { rateOf } from "@/features/prices/tariff";
import type { Usage, Wallet } from "./wallet";

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

export function Balance({ wallet }: { wallet: Wallet }) {
  const { balance, debt, pricePerThousand, linksLeft, linksThisMonth, includedLinks } = wallet;
  const rate = rateOf(pricePerThousand, balance.currency);
  const nextTier = wallet.tiers.find(({ after }) => after > linksThisMonth + includedLinks);
  return (
    <>
      {debt.amount > 0 && (
        <Notice tone="bad">
          This workspace owes <Money {...debt} />. New links wait until that is paid, and the next money in pays it
          first. Existing links keep working.
        </Notice>
      )}
      <SimpleGrid cols={{ base: 1, xs: 3 }}>
        <Figure label="Balance" detail={linksLeft !== null && `Buys ${count(linksLeft, "link")}`}>
          <Money {...balance} />
        </Figure>
        {includedLinks > 0 ? (
          <Figure
            label="The next link"
            detail={`${includedLinks.toLocaleString()} left in the plan, then ${rate.inWords}`}
          >
            Included
          </Figure>
        ) : (
          <Figure
            label={`Price of ${rate.unit}`}
            detail={
              nextTier &&
              `${rateOf(nextTier.perThousand, balance.currency).inWords} after ${nextTier.after.toLocaleString()}`
            }
          >
            {pricePerThousand > 0 ? rate.price : "Free"}
          </Figure>
        )}
        <Figure label="Made this month">{count(linksThisMonth, "link")}</Figure>
      </SimpleGrid>
    </>
  );
}

export function UsageSection({ usage, wallet }: { usage: Usage; wallet: Wallet }) {
  return (
    <Section title="Usage">
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        <Quota label="Links" used={usage.links} quota={wallet.terms.linkQuota} />
        <Quota label="Domains" used={usage.domains} quota={wallet.domainsAllowed} />
        <Quota label="Members" used={usage.members} quota={wallet.membersAllowed} />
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
