import { expect } from "@playwright/test";
import { freePort, start } from "./processes";

/** The mail server refuses this, as it does every address with an equals sign. */
export const refusedAddress = "no=mailbox@example.test";

export async function startMailpit() {
  const [web, smtp] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const args = ["--listen", web, "--smtp", smtp, "--disable-version-check", "--smtp-disable-rdns"];
  args.push("--smtp-allowed-recipients", "^[^=]+$");
  const stop = await start("mailpit", args, {}, () =>
    fetch(`http://${web}/readyz`).then(
      (reply) => reply.ok,
      () => false,
    ),
  );
  const get = async (path: string) => (await fetch(`http://${web}/api/v1/${path}`)).json();

  async function findLink(to: string, path: string) {
    const { messages } = await get(`search?${new URLSearchParams({ query: `to:${to}` })}`);
    for (const { ID } of messages) {
      const text: string = (await get(`message/${ID}`)).Text;
      const link = text
        .split(/\s+/)
        .find((word) => word.includes(path.endsWith("/") ? path : `${path}#`) || word.endsWith(path));
      if (link) return link;
    }
    return "";
  }

  /** Waits for a mail to an address, and returns its link to a path of the app, or beneath one that ends in a slash. */
  async function link(to: string, path: string) {
    await expect
      .poll(() => findLink(to, path), { message: `a mail to ${to} that links to ${path}`, intervals: [50] })
      .not.toBe("");
    return findLink(to, path);
  }

  return { smtpUrl: `smtp://${smtp}`, link, stop };
}
