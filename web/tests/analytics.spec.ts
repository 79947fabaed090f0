import { readFile } from "node:fs/promises";
import {
  button,
  checkScreen,
  confirm,
  expect,
  field,
  heading,
  openScreen,
  rows,
  signIn,
  test,
} from "./support/fixture";

const desktop = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0";
const crawler = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";

/** Follows a short link once. Asking again while it is not yet served counts nothing. */
function visit(shortUrl: string, headers: Record<string, string> = {}) {
  const request = {
    redirect: "manual",
    headers: { "User-Agent": desktop, "Accept-Language": "en-GB", ...headers },
  } as const;
  return expect.poll(async () => (await fetch(shortUrl, request)).status).toBe(302);
}

test("clicks arrive live, and are filtered, ranged and exported", async ({ page, api }) => {
  const owner = await api.owner();
  const { shortUrl } = await api.link(owner, { title: "Launch" });
  await signIn(page, owner, `/w/${owner.tenantId}/settings`);
  await field(page, "Zone").selectOption("Pacific/Chatham");
  await button(page, "Save time zone").click();
  await expect(page.getByText("Time zone saved")).toBeVisible();
  await openScreen(page, "Analytics");
  await expect(page.getByRole("region", { name: "Sample" })).toBeVisible();
  await expect(page.getByText("Times are in Pacific/Chatham.")).toBeVisible();

  await visit(shortUrl, { Referer: "https://news.example/a" });
  await visit(shortUrl, { Referer: "https://news.example/b" });
  await visit(shortUrl);
  await visit(shortUrl, { "User-Agent": crawler });
  const figures = page.getByRole("region", { name: "Clicks", exact: true });
  await expect(figures).toContainText(/Clicks3.*Bot share25%/);
  await expect(rows(page, "Referrer")).toHaveText(["news.example 2 67%", "Direct 1 33%"]);
  await expect(rows(page, "Top links")).toHaveText([/Launch 3 100%/]);

  await rows(page, "Referrer").first().getByRole("button").click();
  await field(page, "Range").selectOption("Last 7 days");
  await expect(page).toHaveURL(/range=7d/);
  await page.reload();
  await expect(field(page, "Range")).toHaveValue("7d");
  await expect(rows(page, "Recent clicks")).toHaveText([/news\.example · Firefox/, /news\.example · Firefox/]);
  await expect(page.locator("[data-country=BR]")).toBeVisible();
  await checkScreen(page, "analytics");

  const download = page.waitForEvent("download");
  await button(page, "Export CSV").click();
  const csv = await readFile(await (await download).path(), "utf8");
  expect(csv).toMatch(/news\.example,2\b/);

  await page.locator("[data-country=BR]").click();
  await expect(page.getByText("No clicks match")).toBeVisible();
  await button(page, "Remove Country: Brazil").click();
  await button(page, "Remove Referrer: news.example").click();
  await expect(figures).toContainText("Clicks3");

  await field(page, "Range").selectOption("Custom days");
  await field(page, "First day").fill("2025-03-01");
  await field(page, "Last day").fill("2025-03-31");
  await button(page, "Apply").click();
  await expect(page.getByText("Nobody clicked on these days.")).toBeVisible();
  await button(page, "Show all time").click();
  await expect(figures).toContainText("Clicks3");
});

test("a link's figures are shared with a stranger, until that is stopped", async ({ page, browser, api }) => {
  const owner = await api.owner();
  const { id, shortUrl } = await api.link(owner);
  await visit(shortUrl);
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  await button(page, "Share").click();
  await confirm(page, "Create an address");
  const address = await page.getByRole("dialog").getByRole("code").innerText();

  const stranger = await browser.newPage();
  await stranger.goto(address);
  await expect(heading(stranger)).toHaveText(shortUrl.replace("http://", ""));
  await expect(rows(stranger, "Referrer")).toHaveText(["Direct 1 100%"]);
  await expect(rows(stranger, "Recent clicks")).toHaveCount(0);
  await expect(button(stranger, "Share")).toBeHidden();

  await confirm(page, "Stop sharing");
  await expect(button(page, "Create an address")).toBeVisible();
  await field(stranger, "Range").selectOption("Today");
  await expect(heading(stranger)).toHaveText("These figures are not shared");
  await stranger.close();
});
