import { createHash, randomUUID } from "node:crypto";
import { expect } from "@playwright/test";
import { newAddress, type Stack } from "./stack";

export type Person = { email: string; password: string; token: string; tenantId: string };

/** Sets a test's scene through the API, which is quicker than through the screens. */
export function apiOf(stack: Stack) {
  async function post(query: string, variables: object = {}, token?: string, proof?: string) {
    const headers = {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(proof && { "Waypost-Challenge": proof }),
    };
    return (
      await fetch(`${stack.apiUrl}/graphql`, { method: "POST", headers, body: JSON.stringify({ query, variables }) })
    ).json();
  }

  async function prove() {
    const { challenge } = (await post("{ challenge { algorithm challenge salt signature } }")).data;
    let number = 0;
    while (createHash("sha256").update(`${challenge.salt}${number}`).digest("hex") !== challenge.challenge) number++;
    return btoa(JSON.stringify({ ...challenge, number }));
  }

  /** Runs a mutation that takes one `input`, and requires that it succeeds. */
  async function mutate(name: string, inputType: string, input: object, token?: string, selection = "") {
    const query = `mutation($input: ${inputType}!) { result: ${name}(input: $input) { ${selection} userErrors { code message } } }`;
    const first = await post(query, { input }, token);
    const challenged = first.data?.result.userErrors[0]?.code === "CHALLENGE_REQUIRED";
    const { data, errors } = challenged ? await post(query, { input }, token, await prove()) : first;
    expect(errors ?? data.result.userErrors, name).toEqual([]);
    return data.result;
  }

  async function finishSignUp(email: string, path: string, name: string): Promise<Person> {
    const password = "correct horse battery";
    const token = new URL(await stack.mail.link(email, path)).hash.slice(1);
    const { accessToken } = await mutate(
      "signUpComplete",
      "SignUpCompleteInput",
      { token, name, password, acceptTerms: true },
      undefined,
      "accessToken",
    );
    const { data } = await post("{ tenant { id } }", {}, accessToken);
    return { email, password, token: accessToken, tenantId: data.tenant.id };
  }

  const credit = (tenantId: string, amount: number) =>
    mutate(
      "walletCredit",
      "WalletCreditInput",
      { tenantId, amount, note: "For a test", idempotencyKey: randomUUID() },
      stack.operatorKey,
    );

  const invite = (by: Person, email: string, role: string) =>
    mutate("invitationCreate", "InvitationCreateInput", { email, role }, by.token);

  return {
    post,
    mutate,
    credit,
    invite,
    /** A trusted workspace with no member, and a key that has every scope. */
    provision: (): Promise<{ tenantId: string; apiKey: string }> =>
      mutate("tenantProvision", "TenantProvisionInput", { name: "Programs" }, stack.operatorKey, "tenantId apiKey"),
    /** A new person, who owns a workspace with GHS 10.00 in its wallet unless `funds` differs. */
    async owner(name = "Ama Mensah", funds = 1000) {
      const email = newAddress();
      await mutate("signUp", "EmailInput", { email });
      const person = await finishSignUp(email, "/sign-up/finish", name);
      if (funds > 0) await credit(person.tenantId, funds);
      return person;
    },
    async teammate(of: Person, role: string, name = "Kofi Boateng") {
      const email = newAddress();
      await invite(of, email, role);
      return finishSignUp(email, "/invitation", name);
    },
    async analyst() {
      const email = newAddress();
      await mutate("signUp", "EmailInput", { email });
      const person = await finishSignUp(email, "/sign-up/finish", "Yaw Darko");
      await mutate("platformRoleSet", "PlatformRoleInput", { email, role: "ANALYST" }, stack.operatorKey);
      return person;
    },
    /** A new domain of the person's, verified. It returns the hostname. */
    async domain(by: Person) {
      const hostname = `go.${randomUUID().slice(0, 8)}.example`;
      const { domain } = await mutate(
        "domainAdd",
        "DomainAddInput",
        { hostname },
        by.token,
        "domain { id dnsRecords { type name value } }",
      );
      const proof = domain.dnsRecords.find(({ type }: { type: string }) => type === "TXT");
      stack.dns.set("TXT", proof.name, proof.value);
      const { data } = await post(
        "mutation($id: ID!) { domainVerify(id: $id) { domain { verified } } }",
        { id: domain.id },
        by.token,
      );
      expect(data.domainVerify.domain.verified).toBe(true);
      return hostname;
    },
    async link(by: Person, input: object = {}): Promise<{ id: string; shortUrl: string }> {
      return (
        await mutate(
          "linkCreate",
          "LinkCreateInput",
          { url: stack.siteUrl, ...input },
          by.token,
          "link { id shortUrl }",
        )
      ).link;
    },
  };
}
