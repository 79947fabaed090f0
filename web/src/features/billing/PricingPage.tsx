import { List, Text } from "@mantine/core";
import { Check } from "lucide-react";
import { useService } from "@/api/viewer";
import { formatAmount } from "@/components/amounts";
import { Money } from "@/components/Money";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { count } from "@/components/text";
import { NotFound } from "@/shell/Fallbacks";
import { PublicPage } from "@/shell/PublicPage";
import { providerName } from "./providers";

export default function PricingPage() {
  const { name, pricePerLink, signUpCredit, minimumTopUp, paymentProvider, includedTax, signUp } = useService();
  if (pricePerLink.amount === 0) return <NotFound />;
  const freeLinks = Math.floor(signUpCredit.amount / pricePerLink.amount);
  const points = [
    "Clicks are never billed",
    "Your links keep working when your wallet is empty",
    paymentProvider
      ? `Top up from ${formatAmount(minimumTopUp)}, through ${providerName(paymentProvider)}`
      : "The operator adds funds to your wallet",
    freeLinks > 0 && `Start with ${formatAmount(signUpCredit)} of credit, enough for ${count(freeLinks, "link")}`,
  ].filter((point) => point !== false);
  return (
    <PublicPage
      title="Pricing"
      description="Pay once for each link. There is no subscription."
      footer={<TextLink to="/">Go to {name}</TextLink>}
    >
      <div>
        <Text fz={32} fw={600} lh={1.3} ta="center">
          <Money {...pricePerLink} />
        </Text>
        <Text c="dimmed" ta="center">
          a link{includedTax && `, including ${includedTax}`}
        </Text>
      </div>
      <List size="sm" spacing="xs" p={0} center icon={<Check color="var(--good)" display="block" />}>
        {points.map((point) => (
          <List.Item key={point} lh={1.4}>
            {point}
          </List.Item>
        ))}
      </List>
      {signUp === "OPEN" && <ButtonLink to="/sign-up">Create an account</ButtonLink>}
    </PublicPage>
  );
}
