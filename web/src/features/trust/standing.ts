import { graphql, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

export const StandingFields = graphql(`
  fragment StandingFields on Standing {
    trusted trustedOnOwnDomains basis trustedFrom dailyLinks linksToday paused requested appealed
  }
`);

export type Standing = ResultOf<typeof StandingFields>;

export const trustBases: Record<Standing["basis"], string> = {
  NEW: "Trust comes with age and a payment, or from an analyst.",
  EARNED: "It is old enough, and has paid.",
  GRANTED: "An analyst or operator trusts it.",
  WITHDRAWN: "An analyst has withdrawn trust.",
  CHARGEBACK: "A payment was charged back.",
};

const OwnStanding = graphql(`query OwnStanding { tenant { standing { ...StandingFields } } }`, [StandingFields]);

/** The standing of the workspace in the address, once it is known. */
export function useStanding() {
  return useGraphQuery(OwnStanding, {}).data?.tenant.standing;
}

export function isTrustedOn(standing: Standing | undefined, domain: { shared: boolean } | undefined) {
  return !!standing && (standing.trusted || (standing.trustedOnOwnDomains && domain?.shared === false));
}
