import { Text } from "@mantine/core";
import { Navigate, useSearch } from "@tanstack/react-router";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { useService } from "@/api/viewer";
import { formatAmount } from "@/components/amounts";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { useWorkspace } from "@/features/workspace/current";
import { AtSupport } from "@/shell/Brand";
import { AddFunds } from "./AddFunds";
import { AutoTopUp } from "./AutoTopUp";
import { Balance, UsageSection } from "./Figures";
import { History } from "./History";
import { LowBalance } from "./LowBalance";
import { PaymentOutcome } from "./PaymentOutcome";
import { Plans } from "./Plans";
import { PromoCode } from "./PromoCode";
import { TopUps } from "./TopUps";
import { UsageFields, WalletFields } from "./wallet";

const Billing = graphql(`query Billing { tenant { wallet { ...WalletFields } usage { ...UsageFields } } }`, [
  WalletFields,
  UsageFields,
]);

export default function BillingPage() {
  const { id: tenantId, isBilled } = useWorkspace();
  const { topUp } = useSearch({ strict: false });
  // A payment that has just cleared the last debt must still be seen to have arrived.
  if (!isBilled && !topUp) return <Navigate to="/w/$tenantId" params={{ tenantId }} replace />;
  return (
    <Page title="Billing" description="You pay once for each new link. Clicks are free.">
      {topUp && <PaymentOutcome key={topUp} id={topUp} />}
      {isBilled && <Account />}
    </Page>
  );
}

function Account() {
  const { can, suspended, noun, organisation, isOrganisation } = useWorkspace();
  const { paymentProvider } = useService();
  const query = useGraphQuery(Billing, {});
  const mayChange = can("WALLET_WRITE") && !suspended;
  return (
    <QueryState query={query}>
      {({ tenant: { wallet, usage } }) => (
        <>
          <Section
            title="Wallet"
            description={
              organisation &&
              `This is the wallet of ${organisation.name}. This workspace has spent ${formatAmount(wallet.spentThisMonth)}${wallet.monthlyLimit ? ` of ${formatAmount(wallet.monthlyLimit)}` : ""} this month.`
            }
            actions={
              mayChange && (
                <>
                  <PromoCode />
                  {paymentProvider && <AddFunds wallet={wallet} />}
                </>
              )
            }
          >
            <Balance wallet={wallet} />
            {!paymentProvider && (
              <Text>
                To add funds, ask the operator
                <AtSupport />.
              </Text>
            )}
            {paymentProvider && !mayChange && !suspended && <Text>To add funds, ask an admin of this {noun}.</Text>}
            <LowBalance threshold={wallet.lowBalance} editable={mayChange} />
          </Section>
          <Plans editable={mayChange} />
          {paymentProvider && <AutoTopUp editable={mayChange} />}
          {!isOrganisation && <UsageSection usage={usage} wallet={wallet} />}
          <History />
          <TopUps />
        </>
      )}
    </QueryState>
  );
}
