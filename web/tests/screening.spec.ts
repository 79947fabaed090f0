import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test as base, button, checkScreen, expect, field, heading, rows, signIn } from "./support/fixture";
import { serve } from "./support/processes";

const cleanHost = "bakery.example.test";
const listedHost = "stolen-logins.example.test";

// This stack fetches destinations. Its resolver knows only the test's names, which lead to loopback.
const test = base.extend({
  settings: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const folder = await mkdtemp(path.join(tmpdir(), "waypost-blocklist-"));
      const file = path.join(folder, "blocklist.txt");
      await writeFile(file, `${listedHost}\n`);
      await use({
        WAYPOST_FETCH_DESTINATIONS: "on",
        WAYPOST_OUTBOUND_ALLOW: "127.0.0.0/8",
        WAYPOST_BLOCKLIST_FILE: file,
      });
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],
});

test("a link whose page turns bad is blocked unasked, appealed and reinstated", async ({
  page,
  context,
  api,
  stack,
  userAgent,
}) => {
  let turned = false;
  const site = await serve(({ headers }, response) => {
    if (turned && headers.host?.startsWith(cleanHost)) {
      response.writeHead(302, { Location: `http://${listedHost}:${site.port}/login` });
    }
    response.end();
  });
  try {
    for (const host of [cleanHost, listedHost]) stack.dns.set("A", host, "127.0.0.1");
    const url = `http://${cleanHost}:${site.port}/menu`;
    const [owner, analyst] = await Promise.all([api.owner(), api.analyst()]);
    const { id, shortUrl } = await api.link(owner, { url });
    const visit = () => fetch(shortUrl, { redirect: "manual", headers: { "User-Agent": userAgent ?? "" } });
    const location = async () => (await visit()).headers.get("location");
    await expect.poll(location).toBe(url);

    // A surge of visits is what has the link screened again at once.
    turned = true;
    await Promise.all(Array.from({ length: 40 }, visit));
    await signIn(page, owner);
    await expect.poll(async () => (await visit()).status, { intervals: [250] }).toBe(403);

    await page.goto(shortUrl);
    await page.getByRole("link", { name: /appeal/i }).click();
    await expect(heading(page)).toHaveText("Appeal a block");
    await expect(field(page, "Short link")).toHaveValue(new RegExp(`${new URL(shortUrl).pathname}$`));
    await field(page, "Why is this a mistake?").fill("Our site was <b>hacked</b>, and is mended.");
    await checkScreen(page, "appeal");
    await button(page, "Send appeal").click();
    await expect(heading(page)).toHaveText("Your appeal was sent");
    await page.goto(await stack.mail.link(owner.email, `/links/${id}`));
    await expect(page.getByRole("alert")).toHaveText(/This link was blocked .* An appeal is waiting/);

    await context.clearCookies();
    await signIn(page, analyst, "/review");
    await expect(rows(page, "Cases")).toHaveText([/Appeal/]);
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await expect(rows(page, "Findings").first()).toContainText("Our site was <b>hacked</b>");
    await expect(rows(page, "Redirect chain")).toHaveText([/bakery.*HTTP 302/, /stolen-logins.*listed/]);
    await expect(page.getByRole("link", { name: /bakery|stolen-logins/ })).toHaveCount(0);
    await checkScreen(page, "case");
    await page.keyboard.press("r");
    await expect(field(page, "Note")).toBeFocused();
    await page.keyboard.type("The owner has mended the site.");
    await page.keyboard.press("Enter");
    await expect(page.getByText("Nothing to review")).toBeVisible();
    await expect.poll(location).toBe(url);
  } finally {
    await site.stop();
  }
});
