import { SimpleGrid } from "@mantine/core";
import type { ReactNode } from "react";
import { Figure } from "@/components/Figure";
import { Section } from "@/components/Page";
import { Time } from "@/components/Time";
import { type Standing, trustBases } from "./standing";

export function StandingSection({ standing, actions }: { standing: Standing; actions?: ReactNode }) {
  const { trusted, trustedOnOwnDomains, basis, trustedFrom, dailyLinks, linksToday } = standing;
  const why =
    !trusted && trustedFrom ? (
      <>
        It will be trusted from <Time value={trustedFrom} precise />.
      </>
    ) : (
      trustBases[basis]
    );
  return (
    <Section
      title="Standing"
      description="A trusted workspace has no daily limit, and can make private links."
      actions={actions}
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Figure label="Trust" detail={why}>
          {trusted ? "Trusted" : trustedOnOwnDomains ? "On its own domains" : "Not trusted"}
        </Figure>
        {!trusted && dailyLinks !== null && (
          <Figure label="Links today" detail={`${trustedOnOwnDomains ? "On shared domains. " : ""}Days are in UTC.`}>
            {linksToday.toLocaleString()} of {dailyLinks.toLocaleString()}
          </Figure>
        )}
      </SimpleGrid>
    </Section>
  );
}
