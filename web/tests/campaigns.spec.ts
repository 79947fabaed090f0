import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import {
  button,
  checkScreen,
  confirm,
  expect,
  field,
  heading,
  holdReplies,
  openScreen,
  rows,
  signIn,
  test,
} from "./support/fixture";
import { paystackSecret, startShop } from "./support/shop";
import { newAddress } from "./support/stack";

const desktop = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0";

async function visit(shortUrl: string) {
  expect((await fetch(shortUrl, { redirect: "manual", headers: { "User-Agent": desktop } })).status).toBe(302);
}

const tableRows = (page: Page, name: string) => page.getByRole("table", { name }).locator("tbody tr");

test("a campaign is followed from a click to a sign-up, a payment and a refund", async ({
  page,
  browser,
  api,
  stack,
}) => {
  const owner = await api.owner();
  const shop = await startShop();
  await signIn(page, owner);
  await openScreen(page, "Customers");
  await page.getByRole("link", { name: "Set up tracking" }).click();
  await button(page, "Get the script").click();
  shop.setup.script = await page.getByText("<script src=").innerText();
  await button(page, "Paystack").click();
  await button(page, "Set up").click();
  shop.setup.webhookUrl = await page.getByRole("dialog").getByRole("code").innerText();
  await field(page, "Secret").fill("pk_test_the_public_one");
  await confirm(page, "Save secret");
  await expect(page.getByText("which begins with sk_")).toBeVisible();
  await checkScreen(page, "shop-secret");
  await field(page, "Secret").fill(paystackSecret);
  await confirm(page, "Save secret");
  await expect(page.getByRole("dialog")).toBeHidden();
  await checkScreen(page, "tracking");
  const made = await api.mutate(
    "apiKeyCreate",
    "ApiKeyCreateInput",
    { name: "Shop", scopes: ["CONVERSIONS_WRITE"] },
    owner.token,
    "secret",
  );
  Object.assign(shop.setup, { apiUrl: stack.apiUrl, key: made.secret });

  await openScreen(page, "Campaigns");
  await page.getByRole("link", { name: "New campaign" }).click();
  await field(page, "Name").fill("Spring sale");
  await field(page, "Track leads and sales").check();
  await field(page, "Destination 1").fill("ftp://shop.example");
  await field(page, "Channel 1 source").fill("poster");
  await button(page, "Add a channel").click();
  await field(page, "Channel 2 source").fill("newsletter");
  await field(page, "Channel 2 medium").fill("email");
  await button(page, "Create 2 links").click();
  await expect(field(page, "Destination 1")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Destination 1").fill(shop.url);
  await expect(page.getByText("2 links, for GHS 0.10.")).toBeVisible();
  await field(page, "Ends").pressSequentially("12");
  await button(page, "Create 2 links").click();
  await expect(page.getByText("Finish the date")).toBeVisible();
  await checkScreen(page, "new-campaign");
  await field(page, "Ends").fill("2099-01-31");
  const release = await holdReplies(page, "CampaignCreate");
  await button(page, "Create 2 links").click();
  await expect(button(page, "Create 2 links")).toBeDisabled();
  release();
  await expect(heading(page)).toHaveText("Spring sale");
  const [poster = "", newsletter = ""] = await rows(page, "Links").getByRole("link").allInnerTexts();

  await visit(`http://${poster}`);
  await visit(`http://${poster}`);
  const visitor = await browser.newPage({ userAgent: desktop });
  await visitor.goto(`http://${newsletter}`);
  await expect(visitor).toHaveURL(
    /utm_source=newsletter&utm_medium=email&utm_campaign=spring-sale&wp_click=[\w-]{64}$/,
  );
  await button(visitor, "Sign up").click();
  await expect(visitor.getByRole("status")).toHaveText("Unseen");
  expect(await visitor.context().cookies()).toEqual([]);
  await button(visitor, "Accept cookies").click();
  await visitor.goto(shop.url);
  await button(visitor, "Accept cookies").click();
  await button(visitor, "Sign up").click();
  await expect(visitor.getByRole("status")).toHaveText("Welcome");
  await visitor.getByRole("link").click();
  await expect(visitor.getByRole("link")).toHaveAttribute("href", /\?locale=en&client_reference_id=[\w-]{64}$/);
  await button(visitor, "Pay").click();
  await expect(visitor.getByRole("status")).toHaveText("Paid: 201");
  await visitor.close();
  const paid = { reference: "momo-1", amount: 2000, currency: "GHS", customer: { email: "ama@example.test" } };
  expect((await shop.fromPaystack("charge.success", paid)).status).toBe(200);
  expect((await shop.report({ kind: "REFUND", eventId: "back-1", saleEventId: "order-1", amount: 500 })).status).toBe(
    201,
  );
  await shop.stop();

  await expect(tableRows(page, "Channels")).toHaveText([/poster2000%–/, /newsletter \/ email112100%GHS\s60.00/]);
  await expect(rows(page, "Steps")).toHaveText([/Clicks 3/, /Leads 1 33% of clicks/, /Sales 2 67% of clicks/]);
  await expect(rows(page, "Source")).toHaveText(["poster 2 67%", /newsletter 1 33% 1 lead · 2 sales · GHS\s60.00/]);
  await expect(rows(page, "Device")).toHaveText([/Desktop 3 100% 1 lead · 2 sales/]);
  await checkScreen(page, "campaign");

  await button(page, "Schedule").click();
  await field(page, "Switches").fill("2025-01-01");
  await confirm(page, "Save schedule");
  await expect(page.getByText("Say where visitors go after the switch.")).toBeVisible();
  await checkScreen(page, "campaign-schedule");
  await field(page, "Destination after the switch").fill(`${stack.siteUrl}/later`);
  await confirm(page, "Save schedule");
  await expect(page.getByText("Schedule saved")).toBeVisible();
  await expect
    .poll(async () => (await fetch(`http://${poster}`, { redirect: "manual" })).headers.get("Location"))
    .toContain("/later?utm_source=poster");

  await openScreen(page, "Customers");
  await expect(rows(page, "Customers")).toHaveText([/ama@example.test1 lead · 2 sales · GHS\s60.00/]);
  await checkScreen(page, "customers");
  await page.getByRole("link", { name: "ama@example.test" }).click();
  await expect(rows(page, "Events")).toHaveText([
    /Refund.*-GHS\s5.00/,
    /Sale.*momo-1/,
    /Sale.*order-1/,
    /Lead.*newsletter/,
  ]);
  await checkScreen(page, "customer");
  await button(page, "Erase").click();
  await confirm(page, "Erase");
  await expect(page.getByText("No customers yet")).toBeVisible();
  await openScreen(page, "Analytics");
  await expect(page.getByRole("region", { name: "Funnel" })).toContainText(/GHS\s60.00/);
});

test("a tag's figures are ranked past one page, shared under a password and mailed", async ({
  page,
  browser,
  api,
  stack,
}) => {
  const owner = await api.owner();
  await api.post(
    "mutation($id: ID!) { tenantTrustSet(tenantId: $id, trusted: true) { userErrors { code } } }",
    { id: owner.tenantId },
    stack.operatorKey,
  );
  const { campaign } = await api.mutate(
    "campaignCreate",
    "CampaignInput",
    {
      name: "Stores",
      tags: ["print"],
      destinations: ["a", "b", "c"].map((path) => `${stack.siteUrl}/${path}`),
      channels: Array.from({ length: 18 }, (_, store) => ({ source: `store-${store}` })),
    },
    owner.token,
    "campaign { links { link { shortUrl } } }",
  );
  for (const { link } of [...campaign.links, { link: await api.link(owner) }]) await visit(link.shortUrl);
  await signIn(page, owner, `/w/${owner.tenantId}/analytics`);
  await expect(page.getByRole("region", { name: "Clicks", exact: true })).toContainText("Clicks55");
  await page.getByRole("radiogroup", { name: "Top links by" }).getByText("Tag").click();
  await expect(rows(page, "Tag")).toHaveText(["print 54 98%", "Untagged 1 2%"]);
  await rows(page, "Tag").first().getByRole("button").click();
  await button(page, "Rank all").click();
  await expect(tableRows(page, "Ranked links")).toHaveCount(50);
  await confirm(page, "Show more");
  await expect(tableRows(page, "Ranked links")).toHaveCount(54);
  await checkScreen(page, "ranking");
  const download = page.waitForEvent("download");
  await confirm(page, "Export all");
  expect((await readFile(await (await download).path(), "utf8")).trim().split("\n")).toHaveLength(55);
  await confirm(page, "Close");

  await button(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("Only Tag: print");
  await field(page, "Ask for a password").check();
  await field(page, "Page password").fill("open sesame");
  await confirm(page, "Create an address");
  const address = await page.getByRole("dialog").getByRole("code").innerText();
  await checkScreen(page, "share");
  await page.getByText("A regular mail").click();
  const client = newAddress();
  await field(page, "To").fill(client);
  await confirm(page, "Send regularly");
  await expect(page.getByText("has been asked to confirm")).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(address);
  await field(stranger, "Password").fill("guess");
  await button(stranger, "Show the figures").click();
  await expect(stranger.getByText("That password is not right.")).toBeVisible();
  await field(stranger, "Password").fill("open sesame");
  await button(stranger, "Show the figures").click();
  await expect(stranger.getByRole("region", { name: "Clicks", exact: true })).toContainText("Clicks54");
  await button(stranger, "Rank all").click();
  await expect(stranger.getByText("54 links")).toBeVisible();
  await stranger.goto(await stack.mail.link(client, "/digests/"));
  await button(stranger, "Yes, send it").click();
  await expect(heading(stranger)).toHaveText("You get this report");
  await checkScreen(stranger, "digest");

  await page.getByRole("link", { name: "Pages and mails" }).click();
  await expect(rows(page, "Shared pages")).toHaveText([/tag: print.*Password/]);
  await expect(rows(page, "Regular mails")).toHaveText([/tag: print.*Every Monday/]);
  await checkScreen(page, "sharing");
  await button(stranger, "Unsubscribe").click();
  await expect(heading(stranger)).toHaveText("This report is not mailed");
  await stranger.close();
});

test("a split says when there is too little to tell, and ends on its winner", async ({ page, api, stack }) => {
  const owner = await api.owner();
  const variants = ["a", "b"].map((path) => ({ url: `${stack.siteUrl}/${path}`, weight: 1 }));
  const { id, shortUrl } = await api.link(owner, { variants, trackConversions: true });
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  await expect(page.getByText("There is too little to tell yet.")).toBeVisible();
  for (let person = 0; person < 100; person++) {
    const reply = await fetch(shortUrl, { redirect: "manual", headers: { "User-Agent": `${desktop}.${person}` } });
    const arrival = new URL(reply.headers.get("Location") ?? "");
    const clickId = arrival.searchParams.get("wp_click");
    const lead = { kind: "LEAD", eventId: clickId, customerId: clickId, clickId };
    if (arrival.pathname === "/b") await api.mutate("conversionRecord", "ConversionInput", lead, owner.token);
  }
  await expect(page.getByText("Variant B converts best.")).toBeVisible();
  await checkScreen(page, "split");
  await rows(page, "Variants").last().getByRole("button").click();
  await confirm(page, "End on this");
  await expect(page.getByRole("region", { name: "A/B test" })).toBeHidden();
  await expect(field(page, "Destination URL")).toHaveValue(`${stack.siteUrl}/b`);
});
