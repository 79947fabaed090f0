import { useService } from "@/api/viewer";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { NotFound } from "@/shell/Fallbacks";
import { PublicPage } from "@/shell/PublicPage";
import { PriceSummary } from "./PriceSummary";

export default function PricingPage() {
  const { name, pricePerLink, signUp } = useService();
  if (pricePerLink.amount === 0) return <NotFound />;
  return (
    <PublicPage
      title="Pricing"
      description="Pay once for each link, from a prepaid wallet."
      footer={<TextLink to="/">Go to {name}</TextLink>}
    >
      <PriceSummary />
      {signUp === "OPEN" && <ButtonLink to="/sign-up">Create an account</ButtonLink>}
    </PublicPage>
  );
}
