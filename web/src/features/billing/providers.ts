/** "Paystack" for the API's "paystack". */
export function providerName(provider: string) {
  return provider.charAt(0).toUpperCase() + provider.slice(1);
}
