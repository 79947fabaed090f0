/** `topUp` is the payment that the provider has just sent the customer back from. */
export function parseBillingSearch({ topUp }: Record<string, unknown>): { topUp?: string } {
  return { topUp: typeof topUp === "string" && topUp !== "" ? topUp : undefined };
}
