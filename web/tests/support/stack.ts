import { randomUUID } from "node:crypto";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { startResolver } from "./dns";
import { startMailpit } from "./mailpit";
import { startPaystack } from "./paystack";
import { freePort, serve, start } from "./processes";
import { startProvider } from "./provider";

type LocalFile = Record<"apiUrl" | "shortUrl" | "email" | "password" | "apiKey" | "operatorKey", string>;

export const binary = path.join(
  process.env.WAYPOST_BIN_DIR ?? path.join(import.meta.dirname, "../../../bin"),
  "waypost",
);

/** Runs `waypost up` on a new folder, with a stand-in for each outside service and a site to link to. */
export async function startStack(settings: Record<string, string> = {}) {
  const cleanups: (() => Promise<void>)[] = [];
  async function stop() {
    for (const cleanup of cleanups.toReversed()) await cleanup();
  }
  try {
    const folder = await mkdtemp(path.join(tmpdir(), "waypost-web-"));
    cleanups.push(() => rm(folder, { recursive: true }));
    // Under root, Postgres runs as another account, which must be able to pass through.
    await chmod(folder, 0o711);
    const site = await serve((_, response) =>
      response.setHeader("Content-Type", "text/html").end("<h1>The destination</h1>"),
    );
    cleanups.push(site.stop);
    const mail = await startMailpit();
    cleanups.push(mail.stop);
    const dns = await startResolver();
    cleanups.push(dns.stop);
    const port = await freePort();
    const provider = await startProvider(`http://localhost:${port}/auth/sso/callback`);
    cleanups.push(provider.stop);
    // It is used only where the settings give its key.
    const paystack = await startPaystack(`http://localhost:${port}/webhooks/paystack`);
    cleanups.push(paystack.stop);

    const args = ["up", "--data", folder, "--api-port", String(port), "--redirect-port", "0"];
    const all = {
      WAYPOST_RATE_LIMITS: "off",
      WAYPOST_FETCH_DESTINATIONS: "off",
      WAYPOST_FREE_LINKS: "0",
      WAYPOST_BACKUP_EVERY: "0",
      WAYPOST_CHALLENGE_DIFFICULTY: "500",
      WAYPOST_SMTP_URL: mail.smtpUrl,
      WAYPOST_PAYSTACK_URL: paystack.url,
      WAYPOST_DNS_RESOLVER: dns.address,
      ...provider.settings,
      ...settings,
    };
    cleanups.push(await start(binary, args, all, (output) => output.includes("Waypost is ready")));
    const local: LocalFile = JSON.parse(await readFile(path.join(folder, "local.json"), "utf8"));
    return { ...local, folder, mail, dns, paystack, siteUrl: site.url, providerUrl: provider.url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

export function newAddress() {
  return `${randomUUID().slice(0, 8)}@example.test`;
}
