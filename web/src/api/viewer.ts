import { useSuspenseQuery } from "@tanstack/react-query";
import { graphql } from "./graphql";
import { graphQuery } from "./queries";

export const viewerQuery = graphQuery(
  graphql(`
    query Viewer {
      viewer {
        id name email hasPassword totpEnabled recoveryCodesLeft platformRole throughCompany
        workspaces { id name role sandboxId organisationId needsTwoStep }
        organisations { id name role needsTwoStep }
      }
      supportViews { id name isOrganisation expiresAt }
    }
  `),
  {},
);

const Service = graphql(`
  query Service {
    service {
      name logoUrl supportContact termsUrl privacyUrl refundUrl
      signUp singleSignOn shortUrl mailIsLocal paymentProvider includedTax
      pricePerLink { amount currency }
      signUpCredit { amount currency }
      minimumTopUp { amount currency }
    }
  }
`);

// Only its prices change while the server runs.
export const serviceQuery = { ...graphQuery(Service, {}), staleTime: 300_000 };

/** The signed-in person, on a screen that needs one. */
export function useViewer() {
  const { viewer, supportViews } = useSuspenseQuery(viewerQuery).data;
  if (!viewer) throw new Error("Nobody is signed in.");
  return { ...viewer, supportViews };
}

export function useService() {
  return useSuspenseQuery(serviceQuery).data.service;
}
