import { button, expect, field, heading, signIn, submitSignIn, test } from "./support/fixture";

test.use({ settings: { WAYPOST_PRICE_PER_LINK: "0", WAYPOST_SIGN_UP: "invite-only", WAYPOST_RATE_LIMITS: "on" } });

test("an invite-only installation offers no sign-up", async ({ page }) => {
  await page.goto("/sign-up");
  await expect(heading(page)).toHaveText("Sign-up is not open");
  await page.getByRole("link", { name: "Back to sign-in" }).click();
  await expect(button(page, "Sign in")).toBeVisible();
  await expect(page.getByRole("link", { name: "Create an account" })).toBeHidden();
});

test("where links are free, no price or balance is shown", async ({ page, stack }) => {
  await signIn(page, stack);
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Shorten").click();
  await expect(page.getByText("Your link is ready")).toBeVisible();
  await expect(page.getByText("Balance")).toBeHidden();
  await expect(page.getByRole("link", { name: /^(Billing|Pricing)$/ })).toHaveCount(0);
  await page.goto(page.url().replace(/links$/, "billing"));
  await expect(heading(page)).toHaveText("Links");
  await page.goto("/pricing");
  await expect(heading(page)).toHaveText("Page not found");
});

test("too many wrong passwords are met with how long to wait", async ({ page, api }) => {
  const input = { email: "nobody@example.test", password: "not the password" };
  const guess = () => api.post("mutation($input: SignInInput!) { signIn(input: $input) { accessToken } }", { input });
  await page.goto("/sign-in");
  await expect.poll(async () => (await guess()).errors?.[0].extensions.code, { intervals: [1] }).toBe("RATE_LIMITED");
  await submitSignIn(page, input);
  await expect(page.getByRole("alert")).toHaveText(/Too many attempts\. Try again in \d+ (second|minute)/);
});

test("a screen that cannot be fetched says so inside the app", async ({ page, stack }) => {
  await signIn(page, stack);
  await expect(field(page, "Destination URL")).toBeVisible();
  await page.route("**/assets/AuditLogPage-*", (route) => route.abort());
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByText("This screen could not be loaded")).toBeVisible();
  await expect(page.getByRole("link", { name: "Members" })).toBeVisible();
});
