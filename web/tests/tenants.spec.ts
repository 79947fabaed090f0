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

test("an operator credits a tenant, sets its terms, corrects its ledger and suspends it", async ({
  page,
  browser,
  api,
  stack,
}) => {
  const owner = await api.owner("Esi Appiah", 0);
  const wallet = page.getByRole("region", { name: "Wallet" });
  await signIn(page, stack);
  await openScreen(page, "Tenants");
  await expect(rows(page, "Tenants").first()).toContainText(owner.email);
  await checkScreen(page, "tenants");
  await field(page, "Search tenants").fill(owner.email);
  await expect(rows(page, "Tenants")).toHaveCount(1);
  await rows(page, "Tenants").getByRole("link").click();

  await button(page, "Add credit").click();
  await field(page, "Amount").fill("8.20");
  await confirm(page, "Add credit");
  await expect(field(page, "Note")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Note").fill("Paid in <b>cash</b>");
  await checkScreen(page, "tenant-credit");
  await confirm(page, "Add credit");
  await expect(wallet).toContainText(/GHS\s8\.20Buys 164 links/);

  await button(page, "Price and quotas").click();
  await field(page, "Price of a link").fill("0.29");
  await field(page, "Link quota").fill("two");
  await confirm(page, "Save");
  await expect(field(page, "Link quota")).toHaveAccessibleDescription(/whole number/);
  await field(page, "Link quota").fill("2");
  await checkScreen(page, "tenant-terms");
  await confirm(page, "Save");
  await expect(wallet).toContainText("Buys 28 links");

  await api.link(owner);
  await page.reload();
  await expect(page.getByRole("region", { name: "Usage" })).toContainText("Links1of 2 allowed");
  await expect(rows(page, "History").first()).toContainText("1 link");
  await field(page, "List each link").check();
  await expect(rows(page, "Ledger")).toHaveText([/-GHS\s0\.29/, /Paid in <b>cash<\/b>.*\+GHS\s8\.20/]);
  await checkScreen(page, "tenant");
  await rows(page, "Ledger").first().getByRole("button", { name: "Reverse" }).click();
  await field(page, "Note").fill("Made by mistake");
  await confirm(page, "Reverse");
  await expect(wallet).toContainText(/GHS\s8\.20/);
  await expect(button(page, "Reverse")).toHaveCount(1);

  await button(page, "Suspend").click();
  await confirm(page, "Suspend");
  await expect(page.getByText("This workspace is suspended.")).toBeVisible();

  const ownersPage = await browser.newPage();
  await signIn(ownersPage, owner);
  await button(ownersPage, "Appeal").click();
  await field(ownersPage, "Why is this a mistake?").fill("We have not made a link yet.");
  await confirm(ownersPage, "Send appeal");
  await expect(ownersPage.getByText("An appeal is waiting")).toBeVisible();
  await ownersPage.close();
  await openScreen(page, "Queue");
  await expect(rows(page, "Cases").filter({ hasText: "Appeal against the suspension of Esi" })).toBeVisible();
  await page.goBack();

  await button(page, "Lift suspension").click();
  await confirm(page, "Lift suspension");
  await expect(page.getByText("This workspace is suspended.")).toBeHidden();
});

test("an operator is not offered credit for a workspace of their own", async ({ page, stack }) => {
  await signIn(page, stack, "/operator/tenants");
  await field(page, "Search tenants").fill(stack.email);
  await rows(page, "Tenants").filter({ hasText: stack.email }).getByRole("link").click();
  await expect(page.getByText("only another operator can credit")).toBeVisible();
  await expect(button(page, "Add credit")).toBeHidden();
});

test("with no payment provider a customer is sent to the operator, whose screens are closed", async ({ page, api }) => {
  await signIn(page, await api.owner());
  await openScreen(page, "Billing");
  await expect(page.getByText("To add funds, ask the operator.")).toBeVisible();
  await expect(button(page, "Add funds")).toBeHidden();
  await checkScreen(page, "billing-by-hand");
  await page.goto("/operator/tenants");
  await expect(heading(page)).toHaveText("Tenants");
  await expect(page.getByText("You do not have access to this")).toBeVisible();
});
