import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Page } from "@playwright/test";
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
import { newAddress } from "./support/stack";

test.use({
  settings: {
    WAYPOST_PAYSTACK_SECRET_KEY: paystackKey,
    WAYPOST_MIN_TOP_UP: "500",
    WAYPOST_SERVICE_NAME: "Kente Links",
    WAYPOST_LOGO_FILE: path.join(import.meta.dirname, "support/logo.svg"),
    WAYPOST_SUPPORT_CONTACT: "help@example.test",
    WAYPOST_TERMS_URL: "https://example.test/terms",
    WAYPOST_PRIVACY_URL: "https://example.test/privacy",
    WAYPOST_REFUND_URL: "https://example.test/refunds",
    WAYPOST_SELLER_ADDRESS: "12 Ring Road, Accra",
    WAYPOST_TAX_ID: "C0012345678",
    WAYPOST_TAX_PERCENT: "15",
  },
});

const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const wallet = (page: Page) => page.getByRole("region", { name: "Wallet" });

async function topUp(page: Page, amount: string, choice: string) {
  await button(page, "Add funds").click();
  await field(page, "Amount").fill(amount);
  await confirm(page, "Continue to payment");
  await button(page, choice).click();
}

test("an empty wallet is topped up, pays for the link that was typed, and gives a receipt", async ({
  page,
  api,
  stack,
}) => {
  const owner = await api.owner("Ama Mensah", 0);
  const hostname = await api.domain(owner);
  await signIn(page, owner);
  const usual = await field(page, "Domain").inputValue();
  const chosen = usual === hostname ? "localhost" : hostname;
  await field(page, "Domain").selectOption(chosen);
  await field(page, "Destination URL").fill(`${stack.siteUrl}/launch`);
  await field(page, "Alias").fill("kept-for-later");
  await button(page, "Shorten").click();
  await expect(page.getByRole("alert")).toContainText(/Add at least GHS\s5\.00/);
  await link(page, "Add funds").click();
  await expect(wallet(page)).toContainText("Buys 0 links");

  await button(page, "Add funds").click();
  for (const [amount, problem] of [
    ["19.999", /at most 2 decimals/],
    ["4.99", /between GHS\s5\.00/],
  ] as const) {
    await field(page, "Amount").fill(amount);
    await confirm(page, "Continue to payment");
    await expect(field(page, "Amount")).toHaveAccessibleDescription(problem);
  }
  await field(page, "Amount").fill("19.99");
  await expect(page.getByText("Buys 399 links.")).toBeVisible();
  await checkScreen(page, "add-funds");
  await confirm(page, "Continue to payment");
  await expect(heading(page)).toHaveText("Pay 1999 minor units of GHS");
  await button(page, "Pay").click();
  await expect(page.getByText(/payment of GHS\s19\.99 has arrived/)).toBeVisible();
  await expect(rows(page, "Top-ups")).toHaveText([/19\.99.*Paid/]);
  await checkScreen(page, "billing-paid");

  await link(page, "Finish your link").click();
  await expect(field(page, "Destination URL")).toHaveValue(`${stack.siteUrl}/launch`);
  await button(page, "Shorten").click();
  await expect(rows(page, "Links")).toHaveText([new RegExp(`^${chosen}.*/kept-for-later`)]);
  await expect(field(page, "Destination URL")).toHaveValue("");
  await page.reload();
  await expect(field(page, "Destination URL")).toHaveValue("");

  await openScreen(page, "Billing");
  await expect(wallet(page)).toContainText(/GHS\s19\.94Buys 398 links/);
  await rows(page, "Top-ups").getByRole("link").click();
  await expect(page).toHaveTitle(/^Receipt \S+ · Kente Links$/);
  const receipt = page.getByRole("article");
  await expect(receipt).toContainText("Kente Links12 Ring Road, AccraTax ID C0012345678");
  await expect(receipt).toContainText(/GHS\s17\.38VAT at 15%GHS\s2\.61Total paidGHS\s19\.99/);
  await api.mutate("tenantUpdate", "TenantNameInput", { name: "Renamed" }, owner.token);
  await page.reload();
  await expect(receipt).toContainText("(UTC)Paid byAma’s workspace");
  await checkScreen(page, "receipt");
  await page.emulateMedia({ media: "print" });
  await expect(button(page, "Print")).toBeHidden();
  await expect(page.getByRole("banner")).toBeHidden();
  await checkScreen(page, "receipt-printed");
});

test("a declined payment says so, a slow one is waited for, and a refund leaves a debt", async ({
  page,
  api,
  stack,
}) => {
  const owner = await api.owner("Ama Mensah", 0);
  await signIn(page, owner, `/w/${owner.tenantId}/billing?topUp=unknown`);
  await expect(page.getByRole("alert")).toContainText("no such top-up");
  await topUp(page, "5", "Decline");
  await expect(page.getByRole("alert")).toContainText("did not go through");

  await topUp(page, "6", "Approve later");
  await expect(link(page, "Back to the payment page")).toBeVisible();
  await expect(wallet(page)).toContainText("Buys 0 links");
  await checkScreen(page, "billing-waiting");
  stack.paystack.approveSilently(owner.email);
  await expect(wallet(page)).toContainText("Buys 120 links");

  await api.link(owner);
  await stack.paystack.refund(owner.email);
  await page.goto(`/w/${owner.tenantId}/billing`);
  await expect(wallet(page)).toContainText(/owes GHS\s0\.05/);
  await expect(rows(page, "Top-ups")).toHaveText([/6\.00 refunded/, /Failed/]);
  await checkScreen(page, "billing-debt");
});

test("the operator sees a payment that was not credited", async ({ page, api, stack }) => {
  const owner = await api.owner("Efua Owusu", 0);
  await api.mutate("walletTopUp", "WalletTopUpInput", { amount: 900 }, owner.token);
  await stack.paystack.underpay(owner.email, 800);
  await signIn(page, owner, `/w/${owner.tenantId}/billing`);
  await expect(rows(page, "Top-ups")).toHaveText([/GHS 8\.00 was paid instead.*Paid, not credited/]);
  await signIn(page, stack, "/operator/system");
  await expect(rows(page, "Payment problems")).toHaveText([/8\.00 from Efua.*was for GHS 9\.00.*Not credited/]);
  await checkScreen(page, "system-payments");
  await button(page, "Dismiss").click();
  await expect(page.getByText("No payment problems")).toBeVisible();
});

test("history groups a day's links and downloads as CSV, and only admins set the alert", async ({ page, api }) => {
  const owner = await api.owner();
  await Promise.all([api.link(owner), api.link(owner), api.link(owner)]);
  await signIn(page, owner, `/w/${owner.tenantId}/billing`);
  await expect(rows(page, "History")).toHaveText([/3 links.*-GHS\s0\.15GHS\s9\.85/, /Credit.*For a test/]);
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
  expect(file.suggestedFilename()).toMatch(/^statement-\d{4}-\d\d\.csv$/);
  expect(await readFile(await file.path(), "utf8")).toContain("3 links,,-0.15,9.85,GHS");
  await button(page, "Previous month").click();
  await expect(page.getByText("No money moved in this month.")).toBeVisible();

  await button(page, "Set an alert").click();
  await field(page, "Send an email below").fill("1.15");
  await confirm(page, "Save");
  await expect(wallet(page)).toContainText(/falls below GHS\s1\.15/);

  await signIn(page, await api.teammate(owner, "VIEWER"), `/w/${owner.tenantId}/billing`);
  await expect(wallet(page)).toContainText("ask an admin");
  await expect(wallet(page).getByRole("button")).toHaveCount(0);
});

test("a stranger sees the operator's name and price, and must accept the terms", async ({ page, stack }) => {
  await page.goto("/sign-in");
  await expect(heading(page)).toHaveText("Sign in to Kente Links");
  await expect(page.getByRole("img", { name: "Kente Links" })).toHaveJSProperty("naturalWidth", 32);
  await expect(page.getByText("By continuing with Acme ID, you accept the terms of service")).toBeVisible();
  await expect(link(page, "Support")).toHaveAttribute("href", "mailto:help@example.test");
  await expect(link(page, "Refunds")).toHaveAttribute("href", "https://example.test/refunds");
  await checkScreen(page, "sign-in-branded");
  await link(page, "Pricing").click();
  await expect(page.getByRole("main")).toContainText(/GHS\s0\.05a link, including VAT.*Top up from GHS\s5\.00/);
  await checkScreen(page, "pricing");

  const email = newAddress();
  await link(page, "Create an account").click();
  await field(page, "Email").fill(email);
  await button(page, "Continue").click();
  await page.goto(await stack.mail.link(email, "/sign-up/finish"));
  await field(page, "Your name").fill("Ama Mensah");
  await field(page, "Password").fill("correct horse battery");
  await button(page, "Create account").click();
  await expect(page.getByText("Accept the terms to make an account.")).toBeVisible();
  await checkScreen(page, "sign-up-terms");
  await page.getByRole("checkbox").check();
  await button(page, "Create account").click();
  await expect(page).toHaveTitle("Links · Kente Links");
});

test("deleting a workspace or an account first shows the money that goes with it", async ({ page, api }) => {
  const owner = await api.owner();
  await api.mutate("walletTopUp", "WalletTopUpInput", { amount: 900 }, owner.token);
  const atStake = /has GHS\s10\.00 in its wallet, which is lost.*a payment of GHS\s9\.00/;
  await signIn(page, owner, "/account");
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText(atStake);
  await page.goto(`/w/${owner.tenantId}/settings`);
  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText(atStake);
  await checkScreen(page, "workspace-forfeit");
  await field(page, "Type the workspace’s name to confirm").fill("Ama's workspace");
  await confirm(page, "Delete workspace");
  await expect(heading(page)).toHaveText("Create a workspace");
});
