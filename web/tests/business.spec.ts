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
import { paystackKey } from "./support/paystack";

test.use({
  settings: {
    WAYPOST_PAYSTACK_SECRET_KEY: paystackKey,
    WAYPOST_SERVICE_NAME: "Adinkra & Co",
    WAYPOST_ACCENT_COLOUR: "#f59e0b",
  },
});

test("an operator sets prices, which a stranger reads and a customer buys at", async ({
  page,
  browser,
  api,
  stack,
}) => {
  await signIn(page, stack, "/operator/prices");
  const group = (name: string) => page.getByRole("group", { name, exact: true });
  await group("Tier 1").getByLabel("Price of a thousand").fill("2.50");
  await button(page, "Add a tier").click();
  await group("Tier 2").getByLabel("After so many links").fill("10k");
  await group("Tier 2").getByLabel("Price of a thousand").fill("1");
  await button(page, "Add a plan").click();
  for (const [label, value] of Object.entries({ Name: "Team", "Price of a month": "5", Links: "10000", Domains: "3" }))
    await group("Plan 1").getByLabel(label, { exact: true }).fill(value);
  await button(page, "Add a bonus").click();
  await field(page, "From a top-up of").fill("20");
  await field(page, "Percent").fill("10");
  await button(page, "Save prices").click();
  await expect(page.getByText("Enter a whole number.")).toBeVisible();
  await group("Tier 2").getByLabel("After so many links").fill("10000");
  await button(page, "Save prices").click();
  await expect(page.getByText("Prices saved")).toBeVisible();
  await button(page, "New code").click();
  await field(page, "Code").fill("launch");
  await field(page, "Amount").fill("7");
  await confirm(page, "Create");
  await expect(rows(page, "Promo codes")).toContainText("LAUNCH");
  await checkScreen(page, "prices");

  const visitor = await browser.newPage();
  await visitor.goto("/");
  await expect(heading(visitor)).toHaveText("Adinkra & Co");
  await field(visitor, "New links in a month").fill("20000");
  await expect(visitor.getByText(/They cost GHS.35.00, or GHS.15.00 with the plan Team/)).toBeVisible();
  await checkScreen(visitor, "front");
  for (const path of ["/", "/v1/docs", "/manual/billing"]) {
    expect(await (await visitor.goto(path))?.text(), path).not.toMatch(/Waypost(?!-)/);
    await expect(heading(visitor).first()).toBeVisible();
    await expect(visitor.locator("body")).not.toContainText(/Waypost(?!-)/, { useInnerText: true });
  }

  const owner = await api.owner("Esi Appiah", 0);
  const wallet = visitor.getByRole("region", { name: "Wallet" });
  await signIn(visitor, owner, `/w/${owner.tenantId}/billing`);
  await expect(wallet).toContainText(/Price of a thousand linksGHS.2.50/);
  await button(visitor, "Use a code").click();
  await field(visitor, "Code").fill("Launch");
  await confirm(visitor, "Use code");
  await button(visitor, "Choose").click();
  await confirm(visitor, "Choose");
  await expect(wallet).toContainText(/GHS.2.00.*10,000 left in the plan/);
  await button(visitor, "Set up").click();
  await field(visitor, "When the balance is under").fill("1");
  await field(visitor, "Add").fill("20");
  await field(visitor, "Most in a month").fill("60");
  await confirm(visitor, "Continue to payment");
  await expect(visitor.getByText("Agree to these charges to turn them on.")).toBeVisible();
  await field(visitor, "I agree to these charges").check();
  await checkScreen(visitor, "auto-top-up");
  await confirm(visitor, "Continue to payment");
  await button(visitor, "Pay").click();
  await expect(wallet).toContainText(/GHS.24.00/);
  await expect(visitor.getByText("from visa 4081")).toBeVisible({ timeout: 30_000 });
  await checkScreen(visitor, "billing-with-plan");
  await visitor.close();

  await openScreen(page, "Revenue");
  await expect(rows(page, "Largest customers").first()).toContainText(/Esi.*Paid in GHS.20.00GHS.5.00/);
  await checkScreen(page, "revenue");
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Transactions").click()]);
  expect(await readFile(await file.path(), "utf8")).toContain(",Plan,Team,GHS,0.00,0.00,0.00,5.00,-5.00,0.00");
});

test("support finds a customer by a short link, and views their workspace read-only", async ({ page, api, stack }) => {
  const owner = await api.owner("Yaw Darko");
  const link = await api.link(owner, { alias: "yaws-menu" });
  await api.post(
    'mutation { linkCreate(input: {url: "shop.example", alias: "yaws-menu"}) { userErrors { code } } }',
    {},
    owner.token,
  );
  await signIn(page, stack, "/operator/tenants");
  await field(page, "Search tenants").fill(link.shortUrl);
  await expect(rows(page, "Tenants")).toHaveText([/Yaw/]);
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
  expect((await readFile(await file.path(), "utf8")).trim().split("\n")).toEqual([
    expect.stringContaining("Balance"),
    expect.stringContaining(owner.email),
  ]);
  await rows(page, "Tenants").getByRole("link").click();
  await expect(rows(page, "Recent refusals")).toContainText("ALIAS_TAKEN");
  await checkScreen(page, "support");

  await button(page, "View as").click();
  await field(page, "Reason").fill("Ticket 41");
  await confirm(page, "View");
  await expect(rows(page, "Links")).toContainText("yaws-menu");
  await expect(button(page, "Shorten")).toBeHidden();
  await checkScreen(page, "view-as");
  await openScreen(page, "Audit log");
  await expect(rows(page, "Events").first()).toContainText("Ticket 41");
  await button(page, "Stop viewing").click();
  await expect(page.getByText("The view has ended")).toBeVisible();
  await page.goto(`/w/${owner.tenantId}/links`);
  await expect(heading(page)).toHaveText("Workspace not found");

  await page.goto("/keep-two-step#unknown");
  await button(page, "Refuse the reset").click();
  await expect(page.getByRole("alert")).toContainText("no longer waiting");
  await checkScreen(page, "keep-two-step");
});
