import { graphql } from "@/api/graphql";

export const ConversionSettings = graphql(`
  query ConversionSettings { conversionSettings { attribution trackByDefault publishableKey scriptUrl } }
`);
