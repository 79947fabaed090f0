import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { serve } from "./processes";

const loginPage = `<!doctype html><title>Acme ID</title><link rel="icon" href="data:,">
<form method="post"><label>Acme address <input name="login"></label><button>Log in</button></form>`;

/** A real OpenID provider. It lets anyone in, and has verified each address that does not start with "unverified". */
export async function startProvider(redirectUri: string) {
  const { server, url, stop } = await serve();
  const client = { client_id: "waypost", client_secret: "a secret for tests" };
  const provider = new Provider(url, {
    clients: [{ ...client, redirect_uris: [redirectUri] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a key for tests"] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    // Its own login page loads a font from another host.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified"), name: "Sam Signon" }),
    }),
  });

  const protocol = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return protocol(request, response);
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(loginPage);
    const accountId = new URLSearchParams(await text(request)).get("login") ?? "";
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  const settings = {
    WAYPOST_OIDC_ISSUER: url,
    WAYPOST_OIDC_CLIENT_ID: client.client_id,
    WAYPOST_OIDC_CLIENT_SECRET: client.client_secret,
    WAYPOST_OIDC_NAME: "Acme ID",
  };
  return { url, settings, stop };
}
