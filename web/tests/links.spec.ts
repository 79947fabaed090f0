import { button, checkScreen, confirm, expect, field, heading, rows, signIn, test } from "./support/fixture";
import { newAddress } from "./support/stack";

test("a stranger signs up, makes a link and sees its first click", async ({ page, context, stack, api }) => {
  const email = newAddress();
  await page.goto("/");
  await page.getByRole("link", { name: "Create an account" }).click();
  await expect(heading(page)).toHaveText("Create your account");
  await checkScreen(page, "sign-up");
  await field(page, "Email").fill(email);
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText("Check your email");
  await checkScreen(page, "mail-sent");

  const mailed = await stack.mail.link(email, "/sign-up/finish");
  await page.goto(mailed);
  await field(page, "Your name").fill("Ama Mensah");
  await field(page, "Password").fill("short");
  await button(page, "Create account").click();
  await expect(field(page, "Password")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "sign-up-finish");
  await field(page, "Password").fill("correct horse battery");
  await button(page, "Create account").click();
  await expect(page.getByText("No links yet")).toBeVisible();

  await field(page, "Destination URL").fill(`${stack.siteUrl}/launch`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/wallet|balance/i);
  await checkScreen(page, "links-empty");
  await api.credit(page.url().split("/")[4] ?? "", 100);
  await field(page, "Destination URL").press("Enter");
  await expect(button(page, "Copy")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(button(page, "Copied")).toBeVisible();
  await expect(page.getByText(/GHS\s0\.05 a link · Balance GHS\s0\.95/)).toBeVisible();

  const shortUrl = await page.evaluate(() => navigator.clipboard.readText());
  const visitor = await context.newPage();
  await expect(async () => {
    await visitor.goto(shortUrl, { referer: `${stack.siteUrl}/news` });
    expect(visitor.url()).toBe(`${stack.siteUrl}/launch`);
  }).toPass();
  await visitor.goto(mailed);
  await expect(heading(visitor)).toHaveText("This link no longer works");
  await visitor.close();

  await rows(page, "Links").getByRole("link").click();
  await expect(rows(page, "Recent clicks")).toHaveCount(1);
  await expect(page.getByText("Times are in Europe/Berlin.")).toBeVisible();
  await expect(page.getByRole("link", { name: "DB-IP" })).toHaveAttribute("href", "https://db-ip.com");
  await checkScreen(page, "link");
});

test("an alias is checked as it is typed, and an error stands by its field", async ({ page, api, stack }) => {
  const owner = await api.owner();
  await api.link(owner, { alias: "spoken-for" });
  await signIn(page, owner);
  await field(page, "Alias").fill("Spoken-For");
  await expect(field(page, "Alias")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Alias").fill("still-free");
  await expect(page.getByText("This alias is free.")).toBeVisible();

  await field(page, "Destination URL").fill("ftp://127.0.0.1/file");
  await button(page, "Shorten").click();
  await expect(field(page, "Destination URL")).toHaveAccessibleDescription(/http/);
  await expect(field(page, "Destination URL")).toBeFocused();
  await field(page, "Destination URL").fill(stack.siteUrl);
  await page.keyboard.press("Enter");
  await expect(rows(page, "Links")).toHaveText([/still-free/, /spoken-for/]);
  await checkScreen(page, "links");
});

test("sending again after a lost reply makes one link", async ({ page, api, stack }) => {
  await signIn(page, await api.owner());
  await field(page, "Destination URL").fill(stack.siteUrl);
  await expect(page.getByText("No links yet")).toBeVisible();
  await page.route("/graphql", async (route) => {
    if (!route.request().postData()?.includes("LinkCreate")) return route.fallback();
    await route.fetch();
    await route.abort();
  });
  await button(page, "Shorten").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll({ behavior: "wait" });
  await button(page, "Shorten").click();
  await expect(page.getByText("Your link is ready")).toBeVisible();
  await page.reload();
  await expect(rows(page, "Links")).toHaveCount(1);
});

test("the list pages, and keeps its search, filter and sort in the address", async ({ page, api }) => {
  const owner = await api.owner();
  await api.link(owner, { title: "<b>Budget</b> 2027" });
  await Promise.all(Array.from({ length: 30 }, () => api.link(owner)));
  await api.link(owner, { title: "Plan 2027" });
  await signIn(page, owner);
  await expect(rows(page, "Links")).toHaveCount(30);
  await button(page, "Show more").click();
  await expect(rows(page, "Links")).toHaveCount(32);

  await page.keyboard.press("/");
  await page.keyboard.type("2027");
  await expect(rows(page, "Links")).toHaveText([/Plan/, /<b>Budget<\/b>/]);
  await field(page, "Sort").selectOption("Oldest first");
  await expect(page).toHaveURL(/sort=OLDEST/);
  await page.reload();
  await expect(field(page, "Search links")).toHaveValue("2027");
  await expect(rows(page, "Links")).toHaveText([/Budget/, /Plan/]);

  await field(page, "State").selectOption("Expired");
  await button(page, "Clear filters").click();
  await expect(field(page, "Search links")).toHaveValue("");
  await expect(rows(page, "Links")).toHaveCount(30);
});

test("a link is edited, deactivated and deleted", async ({ page, api, stack }) => {
  const owner = await api.owner();
  const { id, shortUrl } = await api.link(owner);
  const visit = () => fetch(shortUrl, { redirect: "manual" });
  const path = `/w/${owner.tenantId}/links/${id}`;
  await signIn(page, owner, path);

  await field(page, "Destination URL").fill(`${stack.siteUrl}/moved`);
  await button(page, "Start and expiry").click();
  await field(page, "Expires").fill("2099-01-15");
  await field(page, "Expires: time").fill("12:00");
  await button(page, "Save changes").click();
  await expect.poll(async () => (await visit()).headers.get("location")).toBe(`${stack.siteUrl}/moved`);
  const { data } = await api.post("query($id: ID!) { link(id: $id) { expiresAt } }", { id }, owner.token);
  expect(new Date(data.link.expiresAt)).toEqual(new Date("2099-01-15T11:00:00Z"));

  await button(page, "Deactivate").click();
  await expect.poll(async () => (await visit()).status).toBe(410);
  await button(page, "Activate").click();
  await expect.poll(async () => (await visit()).status).toBe(302);

  await button(page, "Delete").click();
  await expect(page.getByRole("dialog")).toContainText("never reused");
  await checkScreen(page, "link-delete");
  await confirm(page, "Delete");
  await expect(page.getByText("No links yet")).toBeVisible();
  await expect.poll(async () => (await visit()).status).toBe(404);
  await page.goto(path);
  await expect(heading(page)).toHaveText("Link not found");
});

test("a list that cannot be loaded says so, and can be tried again", async ({ page, api }) => {
  await page.route("/graphql", (route) =>
    route.request().postData()?.includes("query Links(") ? route.abort() : route.fallback(),
  );
  await signIn(page, await api.owner());
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.getByText("No links yet")).toBeVisible();
});
