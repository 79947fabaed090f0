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
  signOut,
  submitSignIn,
  test,
} from "./support/fixture";

test("signing in returns to the page that was asked for, and stores no token", async ({ page, api }) => {
  const owner = await api.owner();
  await page.goto(`/w/${owner.tenantId}/members`);
  await submitSignIn(page, { ...owner, password: "not the password" });
  await expect(page.getByText(/wrong/i)).toBeVisible();
  await checkScreen(page, "sign-in");
  await submitSignIn(page, owner);
  await expect(heading(page)).toHaveText("Members");
  expect(await page.evaluate(() => [document.cookie, ...Object.keys(localStorage)])).toEqual(["", "waypost-workspace"]);
});

test("signing in never leads to another site", async ({ page, api, stack }) => {
  await page.goto(`/sign-in?next=${stack.siteUrl.replace("http:", "")}`);
  await submitSignIn(page, await api.owner());
  await expect(heading(page)).toHaveText("Links");
});

test("two tabs share a session, and sign out together", async ({ page, context, api }) => {
  await signIn(page, await api.owner());
  const other = await context.newPage();
  await other.goto("/account");
  for (let round = 0; round < 2; round++) {
    await Promise.all([page.reload(), other.reload()]);
    await expect(heading(page)).toHaveText("Links");
    await expect(heading(other)).toHaveText("Account");
  }
  await signOut(page, "Ama Mensah");
  await expect(heading(other)).toHaveText("Sign in to Waypost");
});

test("a refused access token is renewed unseen, until the session is ended elsewhere", async ({ page, api }) => {
  const owner = await api.owner();
  await signIn(page, owner);
  let refused = 0;
  await page.route("/graphql", (route) => {
    if (refused > 0 || !route.request().postData()?.includes("query Members")) return route.fallback();
    refused++;
    return route.continue({ headers: { ...route.request().headers(), authorization: "Bearer expired" } });
  });
  await openScreen(page, "Members");
  await expect(rows(page, "Members")).toHaveCount(1);
  expect(refused).toBe(1);

  await api.post("mutation { signOutEverywhere { userErrors { code } } }", {}, owner.token);
  await openScreen(page, "API keys");
  await submitSignIn(page, owner);
  await expect(heading(page)).toHaveText("API keys");
});

test("a forgotten password is reset by mail", async ({ page, api, stack }) => {
  const { email } = await api.owner();
  await page.goto("/sign-in");
  await page.getByRole("link", { name: "Forgot your password?" }).click();
  await expect(heading(page)).toHaveText("Reset your password");
  await checkScreen(page, "forgot-password");
  await field(page, "Email").fill(email);
  await button(page, "Send link").click();

  await page.goto(await stack.mail.link(email, "/reset-password"));
  await field(page, "New password").fill("a brand new password");
  await checkScreen(page, "reset-password");
  await button(page, "Change password").click();
  await page.getByRole("link", { name: "Sign in" }).click();
  await submitSignIn(page, { email, password: "a brand new password" });
  await expect(heading(page)).toHaveText("Links");
});

test("an account is renamed, given a new password, signed out everywhere and deleted", async ({ page, api }) => {
  const owner = await api.owner();
  const renewed = { ...owner, password: "a brand new password" };
  await signIn(page, owner, "/account");
  await checkScreen(page, "account");
  await field(page, "Your name").fill("Ama Owusu");
  await button(page, "Save").click();
  await expect(page.getByRole("banner")).toContainText("Ama Owusu");

  await button(page, "Change password").click();
  await field(page, "Current password").fill(owner.password);
  await field(page, "New password").fill(renewed.password);
  await confirm(page, "Save password");
  await button(page, "Sign out everywhere").click();
  await confirm(page, "Sign out everywhere");
  await submitSignIn(page, renewed);
  await expect(heading(page)).toHaveText("Links");

  await page.goto("/account");
  await button(page, "Delete").click();
  await field(page, "Password").and(page.locator("input")).fill(renewed.password);
  await confirm(page, "Delete account");
  await expect(heading(page)).toHaveText("Sign in to Waypost");
  await submitSignIn(page, renewed);
  await expect(page.getByText(/wrong/i)).toBeVisible();
});

test("the app shows that it is loading until a slow server answers", async ({ page, api }) => {
  await signIn(page, await api.owner());
  await page.route("/graphql", async (route) => {
    if (route.request().postData()?.includes("SessionRefresh"))
      await page.getByRole("status", { name: "Loading" }).waitFor();
    await route.fallback();
  });
  await page.goto("/");
  await expect(heading(page)).toHaveText("Links");
});
