import { useSuspenseQuery } from "@tanstack/react-query";
import { graphql } from "./graphql";
import { graphQuery } from "./queries";

export const viewerQuery = graphQuery(
  graphql(`
    query Viewer {
      viewer { id name email hasPassword totpEnabled recoveryCodesLeft platformRole workspaces { id name role } }
    }
  `),
  {},
);

const serviceQuery = graphQuery(graphql(`query Service { service { signUp singleSignOn shortUrl mailIsLocal } }`), {});

/** The signed-in person, on a screen that needs one. */
export function useViewer() {
  const { viewer } = useSuspenseQuery(viewerQuery).data;
  if (!viewer) throw new Error("Nobody is signed in.");
  return viewer;
}

export function useService() {
  return useSuspenseQuery({ ...serviceQuery, staleTime: Number.POSITIVE_INFINITY }).data.service;
}
