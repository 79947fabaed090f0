import { linesOf, parseLine } from "../src/features/links/list/pastedLines";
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

test("a date alone means that whole day, and a half-typed one is an error", async ({ page, api, stack }) => {
  const owner = await api.owner();
  await signIn(page, owner);
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Options").click();
  await button(page, "Start and expiry").click();
  await field(page, "Expires").pressSequentially("0101");
  await button(page, "Create link").click();
  await expect(field(page, "Expires")).toHaveAccessibleDescription(/Finish the date/);
  await checkScreen(page, "date-half-typed");
  await field(page, "Expires").fill("2099-02-01");
  await field(page, "Starts: time").fill("09:00");
  await button(page, "Create link").click();
  await expect(field(page, "Starts")).toHaveAccessibleDescription(/Finish the date/);
  await field(page, "Starts: time").clear();
  await field(page, "Starts").fill("2099-02-01");
  await button(page, "Create link").click();
  await expect(page.getByText("Your link is ready")).toBeVisible();
  const { data } = await api.post("{ links { edges { node { startsAt expiresAt } } } }", {}, owner.token);
  expect(data.links.edges).toEqual([{ node: { startsAt: "2099-01-31T23:00:00Z", expiresAt: "2099-02-01T23:00:00Z" } }]);

  await rows(page, "Links").getByRole("link").click();
  await page.getByRole("button", { name: /^Start and expiry/ }).click();
  await expect(field(page, "Expires")).toHaveValue("2099-02-01");
  await field(page, "Expires").fill("2099-01-15");
  await button(page, "Save changes").click();
  await expect(field(page, "Expires")).toHaveAccessibleDescription(/expire before it starts/);

  await button(page, "Explain").click();
  await field(page, "Time").pressSequentially("01");
  await expect(field(page, "Time")).toHaveAccessibleDescription(/Finish the date/);
  await field(page, "Time").fill("2099-02-01");
  await expect(page.getByRole("region", { name: "Answer" })).toContainText("HTTP 302");
});

test("leaving an edit asks, a failed save is in view, and the list keeps its filters", async ({ page, api }) => {
  const owner = await api.owner();
  await api.link(owner, { title: "Poster" });
  await page.setViewportSize({ width: 375, height: 600 });
  await signIn(page, owner, `/w/${owner.tenantId}/links?q=poster`);
  await rows(page, "Links").getByRole("link").click();
  await field(page, "Title").fill("Poster, second run");
  await page.route("/graphql", (route) =>
    route.request().postData()?.includes("LinkUpdate") ? route.abort() : route.fallback(),
  );
  await button(page, "Save changes").click();
  await expect(page.getByRole("alert")).toBeInViewport();
  const back = page.getByRole("link", { name: "All links" });
  await back.click();
  await confirm(page, "Keep editing");
  await expect(field(page, "Title")).toHaveValue("Poster, second run");
  await back.click();
  await confirm(page, "Discard changes");
  await expect(field(page, "Search links")).toHaveValue("poster");
});

test("a pasted line is never guessed at", () => {
  for (const line of [
    "a.example b.example",
    "https://a.example,https://b.example",
    "a.example, www.b.example",
    "a.example\thttps://b.example",
    '"a.example","menu"',
  ])
    expect(parseLine(line, "url").problem, line).toBeDefined();
  expect(parseLine("a.example/?to=https://b.example,https://c.example", "url").link?.alias).toBeNull();
  expect(parseLine("a.example/?ids=1,2", "columns").problem).toMatch(/in its query/);
  expect(parseLine("a.example;menu;Fish", "columns").link?.alias).toBe("menu");
  expect(linesOf("url,alias,title\nurl.example\n")).toEqual(["url.example"]);
  expect(parseLine("a.example,menu.pdf,Fish,chips", "columns").link).toEqual({
    url: "a.example",
    alias: "menu.pdf",
    title: "Fish,chips",
  });
});

test("Add many asks what a comma means, and takes tags and UTM parameters", async ({ page, api, stack }) => {
  const site = stack.siteUrl;
  await signIn(page, await api.owner());
  await button(page, "Add many").click();
  const pasted = field(page, "One URL a line");
  await pasted.fill(`${site}/a ${site}/b`);
  await confirm(page, "Create 1 link for GHS 0.05");
  await expect(pasted).toHaveAccessibleDescription(/has two URLs/);
  await page.keyboard.press("Escape");
  await pasted.fill(`${site}/a,by-commas,A title`);
  await confirm(page, "Create 1 link for GHS 0.05");
  await expect(page.getByText("Choose one.")).toBeVisible();
  await field(page, "They part the URL, the alias and the title").check();
  await field(page, "Tags").fill("flyers");
  await button(page, "Add UTM parameters").click();
  await field(page, "Source").fill("flyer");
  await checkScreen(page, "links-add-many-commas");
  await confirm(page, "Create 1 link for GHS 0.05");
  await confirm(page, "Done");
  await expect(rows(page, "Links")).toHaveText([/by-commas.*A title.*flyers/]);
  const visit = await fetch(`${stack.shortUrl}/by-commas`, { redirect: "manual" });
  expect(visit.headers.get("location")).toBe(`${site}/a?utm_source=flyer`);
});

test("a webhook is made once after a lost reply, and a slow new secret cannot be cancelled", async ({ page, api }) => {
  await signIn(page, await api.owner());
  await openScreen(page, "Webhooks");
  await button(page, "Add webhook").click();
  await field(page, "Endpoint URL").fill("https://hooks.example.test");
  await page.route("/graphql", async (route) => {
    if (!route.request().postData()?.includes("WebhookCreate")) return route.fallback();
    await route.fetch();
    await route.abort();
  });
  await confirm(page, "Add webhook");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.unrouteAll({ behavior: "wait" });
  await confirm(page, "Add webhook");
  await confirm(page, "Done");
  await expect(rows(page, "Webhooks")).toHaveCount(1);

  await rows(page, "Webhooks").getByRole("link").click();
  await expect(heading(page)).toHaveText("hooks.example.test");
  const release = await holdReplies(page, "WebhookRotateSecret");
  await button(page, "Rotate secret").click();
  await confirm(page, "Rotate secret");
  await expect(button(page, "Cancel")).toBeDisabled();
  await page.keyboard.press("Escape");
  release();
  await expect(page.getByRole("dialog")).toContainText("whsec_");
});

test("an error on a field that the form does not draw still appears", async ({ page, api }) => {
  const owner = await api.owner();
  const userErrors = [{ code: "INVALID_INPUT", field: ["input", "url"], message: "Bitly could not be reached." }];
  await page.route("/graphql", (route) =>
    route.request().postData()?.includes("ImportFromAccount")
      ? route.fulfill({ json: { data: { importFromAccount: { import: null, userErrors } } } })
      : route.fallback(),
  );
  await signIn(page, owner, `/w/${owner.tenantId}/links/imports`);
  await page.getByText("Bitly", { exact: true }).click();
  await field(page, "Access token").fill("a token");
  await button(page, "Read my links").click();
  await expect(page.getByRole("alert")).toHaveText("Bitly could not be reached.");
});

test("Escape closes a colour picker, and not the dialog around it", async ({ page, api }) => {
  const owner = await api.owner();
  await api.link(owner);
  await signIn(page, owner);
  await page.getByRole("button", { name: /^More for/ }).click();
  await page.getByRole("menuitem", { name: "QR code" }).click();
  await field(page, "Colour").click();
  await page.keyboard.press("Escape");
  await field(page, "Size").selectOption("256");
  await expect(page.getByRole("dialog", { name: /^QR code of/ })).toBeVisible();
});
