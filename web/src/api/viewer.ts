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

// It changes only when the server is restarted.
export const serviceQuery = { ...graphQuery(Service, {}), staleTime: "static" as const };

/** The signed-in person, on a screen that needs one. */
export function useViewer() {
  const { viewer } = useSuspenseQuery(viewerQuery).data;
  if (!viewer) throw new Error("Nobody is signed in.");
  return viewer;
}

export function useService() {
  return useSuspenseQuery(serviceQuery).data.service;
}
