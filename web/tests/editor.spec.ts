import type { Page } from "@playwright/test";
import { readable } from "../src/components/shortUrls";
import { button, checkScreen, expect, field, signIn, test } from "./support/fixture";

// So that a visit can name its country in a header.
test.use({ settings: { WAYPOST_CDN: "cloudflare" } });

const section = (page: Page, title: string) => page.getByRole("button", { name: new RegExp(`^${title}`) });
const group = (page: Page, name: string) => page.getByRole("group", { name, exact: true });

const desktop = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";
const iPhone =
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Mobile/15E148 Safari/604.1";

const visit = (url: string, headers: Record<string, string> = {}) =>
  fetch(url, { redirect: "manual", headers: { "User-Agent": desktop, ...headers } });

/** Where the redirect node sends a visitor, or else its status. */
const answerTo = (url: string, headers?: Record<string, string>) =>
  expect.poll(async () => {
    const response = await visit(url, headers);
    return response.headers.get("location") ?? response.status;
  });

async function save(page: Page) {
  await button(page, "Save changes").click();
  await expect(page.getByText("Not saved yet")).toBeHidden();
}

test("each option that the editor sets acts on the redirect", async ({ page, context, api, stack }) => {
  const site = stack.siteUrl;
  const owner = await api.owner();
  await api.link(owner, { tags: ["spring"] });
  await signIn(page, owner);

  await field(page, "Destination URL").fill(`${site}/shop?sig=%2f#top`);
  await button(page, "Options").click();
  await section(page, "Tags and notes").click();
  await field(page, "Tags").fill("spr");
  await group(page, "Suggestions").getByRole("button", { name: "spring" }).click();
  await field(page, "Notes").fill("For the posters");
  await section(page, "UTM parameters").click();
  await field(page, "Source").fill("poster");
  await field(page, "Template name").fill("Print");
  await page.keyboard.press("Enter");
  await field(page, "Source").fill("other");
  await button(page, "Apply Print").click();
  await section(page, "Forwarding").click();
  await field(page, "Forward the query").check();
  await field(page, "Forward the path").check();
  await section(page, "Social card").click();
  await field(page, "Card title").fill("Spring sale");
  await field(page, "Image URL").fill(`${site}/card.png`);
  await expect(field(page, "Card preview")).toContainText("Spring sale");

  await section(page, "Routing rules").click();
  const [first, second] = [group(page, "Rule 1"), group(page, "Rule 2")];
  await button(page, "Add a rule").click();
  await first.getByLabel("iOS").check();
  await first.getByLabel("Send them to").fill(`${site}/ios`);
  await button(page, "Add a rule").click();
  await second.getByLabel("Languages").fill("fr");
  await second.getByLabel("From", { exact: true }).fill("2020-01-01");
  await second.getByLabel("Until", { exact: true }).fill("2099-01-01");
  await second.getByLabel("Query parameter").fill("via");
  await second.getByLabel("Parameter’s value").fill("mail");
  await second.getByLabel("Send them to").fill("ftp://127.0.0.1/fr");
  await button(page, "Add a rule").click();
  await group(page, "Rule 3").getByLabel("Countries").fill("Ghan");
  await page.getByRole("option", { name: "Ghana" }).click();
  await group(page, "Rule 3").getByLabel("Send them to").fill(`${site}/gh`);
  await section(page, "Routing rules").click();
  await button(page, "Create link").click();
  await expect(second.getByLabel("Send them to")).toHaveAccessibleDescription(/http/);
  await expect(second.getByLabel("Send them to")).toBeFocused();
  await checkScreen(page, "editor-create");
  await second.getByLabel("Send them to").fill(`${site}/fr`);
  await second.getByLabel("Move up").click();
  await button(page, "Delete template Print").click();
  await expect(button(page, "Apply Print")).toBeHidden();
  await button(page, "Create link").click();
  await expect(page.getByText("Your link is ready")).toBeVisible();

  const { data } = await api.post("{ links { edges { node { id shortUrl tags notes } } } }", {}, owner.token);
  const { id, shortUrl, tags, notes } = data.links.edges[0].node;
  expect([tags, notes]).toEqual([["spring"], "For the posters"]);
  await answerTo(`${shortUrl}/hats?a=1`).toBe(`${site}/shop/hats?sig=%2f&utm_source=poster&a=1#top`);
  await answerTo(shortUrl, { "CF-IPCountry": "GH" }).toBe(`${site}/gh?utm_source=poster`);
  const frenchPhone = { "User-Agent": iPhone, "Accept-Language": "fr-CA" };
  await answerTo(shortUrl, frenchPhone).toBe(`${site}/ios?utm_source=poster`);
  await answerTo(`${shortUrl}?via=mail`, frenchPhone).toBe(`${site}/fr?utm_source=poster&via=mail`);
  expect(await (await visit(shortUrl, { "User-Agent": "Twitterbot/1.0" })).text()).toContain("Spring sale");

  await page.goto(`/w/${owner.tenantId}/links/${id}`);
  await expect(section(page, "Routing rules")).toContainText("3 rules");
  await section(page, "A/B split").click();
  await button(page, "Split the visitors").click();
  await group(page, "Variant 1").getByLabel("URL").fill(`${site}/a`);
  await group(page, "Variant 2").getByLabel("URL").fill(`${site}/b`);
  await group(page, "Variant 2").getByLabel("Weight").fill("150");
  await expect(section(page, "A/B split")).toContainText("25% / 75%");
  await section(page, "Start and expiry").click();
  await field(page, "Starts").fill("2099-01-01");
  await save(page);
  await answerTo(shortUrl).toBe(404);

  await field(page, "Starts").clear();
  await section(page, "Password").click();
  await field(page, "Ask visitors for a password").check();
  await button(page, "Save changes").click();
  await expect(field(page, "Link password")).toHaveAccessibleDescription(/Enter a password/);
  await field(page, "Link password").fill("open sesame");
  await save(page);
  const visitor = await context.newPage();
  await expect(async () => {
    await visitor.goto(shortUrl);
    await expect(visitor.locator("input[type=password]")).toBeVisible({ timeout: 500 });
  }).toPass();
  await visitor.locator("input[type=password]").fill("open sesame");
  await visitor.keyboard.press("Enter");
  await expect(visitor).toHaveURL(new RegExp(`^${site}/[ab]\\?utm_source=poster$`));
  await visitor.close();

  await field(page, "Ask visitors for a password").uncheck();
  await field(page, "Click cap").fill("1");
  await field(page, "Destination after expiry").fill(`${site}/over`);
  await save(page);
  await answerTo(shortUrl).toBe(`${site}/over?utm_source=poster`);
  await expect(page.getByText("Reached its click cap")).toBeVisible();
});

test("two people who edit at once do not silently overwrite each other", async ({ page, api, stack }) => {
  const site = stack.siteUrl;
  const owner = await api.owner();
  const { id, shortUrl } = await api.link(owner);
  async function editElsewhere(input: object) {
    const query =
      "mutation($id: ID!, $input: LinkUpdateInput!) { linkUpdate(id: $id, input: $input) { userErrors { code } } }";
    expect((await api.post(query, { id, input }, owner.token)).data.linkUpdate.userErrors).toEqual([]);
  }
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  const destination = field(page, "Destination URL");

  await destination.fill(`${site}/mine`);
  await editElsewhere({ url: `${site}/theirs` });
  await button(page, "Save changes").click();
  await expect(page.getByRole("alert")).toContainText(/Someone else changed.*Ama Mensah.*→ .*\/theirs/);
  await expect(button(page, "Load their version")).toBeInViewport();
  await expect(destination).toHaveValue(`${site}/mine`);
  await checkScreen(page, "editor-conflict");
  await button(page, "Load their version").click();
  await expect(destination).toHaveValue(`${site}/theirs`);

  await destination.fill(`${site}/mine`);
  await editElsewhere({ url: `${site}/theirs-again`, title: "Their title" });
  await button(page, "Save changes").click();
  await button(page, "Overwrite with mine").click();
  await expect(field(page, "Title")).toHaveValue("Their title");
  await answerTo(shortUrl).toBe(`${site}/mine`);
});

test("editing one rule leaves the times of the rules exactly as they were", async ({ page, api, stack }) => {
  const owner = await api.owner();
  // In Berlin, the first falls in the hour that is repeated when the clocks go back.
  const times = { from: "2030-10-27T01:30:15Z", until: "2031-01-01T23:59:59Z" };
  const { id } = await api.link(owner, {
    rules: ["a", "b"].map((path) => ({ ...times, url: `${stack.siteUrl}/${path}` })),
  });
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  await section(page, "Routing rules").click();
  await group(page, "Rule 2").getByLabel("Until", { exact: true }).fill("2032-01-01");
  await group(page, "Rule 2").getByLabel("Until: time").fill("12:00");
  await save(page);
  const { data } = await api.post("query($id: ID!) { link(id: $id) { rules { from until } } }", { id }, owner.token);
  expect(data.link.rules).toEqual([times, { ...times, until: "2032-01-01T11:00:00Z" }]);
});

test("a short URL is shown in its own script", () => {
  expect(readable("https://xn--zrich-kva.example:81/caf%C3%A9%20%F0%9F%8D%95")).toBe(
    "https://zürich.example:81/café%20🍕",
  );
  expect(readable("https://go.example/xn--zrich-kva%E2%80%AE%3F%FF")).toBe(
    "https://go.example/xn--zrich-kva%E2%80%AE%3F%FF",
  );
});

test("a one-time link waits for its button, and a rule weighs languages", async ({ page, api, stack }) => {
  const site = stack.siteUrl;
  await signIn(page, await api.owner());
  await field(page, "Destination URL").fill(`${site}/once`);
  await field(page, "Alias").fill("only-once");
  await button(page, "Options").click();
  await section(page, "Start and expiry").click();
  const asks = field(page, "Ask visitors to press a button first");
  await expect(asks).not.toBeChecked();
  await field(page, "Click cap").fill("1");
  await expect(asks).toBeChecked();
  await section(page, "Routing rules").click();
  await button(page, "Add a rule").click();
  await field(page, "Languages").fill("en");
  await page.keyboard.press("Enter");
  await field(page, "Linux").check();
  await field(page, "Send them to").fill(`${site}/once-in-english`);
  await field(page, "The destination’s own language").fill("Italian");
  await button(page, "Create link").click();
  await expect(page.getByText("is not a language tag")).toBeVisible();
  await field(page, "The destination’s own language").fill("it");
  await checkScreen(page, "editor-one-time");
  await button(page, "Create link").click();

  const shortUrl = `${stack.shortUrl}/only-once`;
  await answerTo(shortUrl).toBe(200);
  await page.goto(shortUrl);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/confirm.png` });
  await button(page, "Continue").dblclick();
  await expect(page).toHaveURL(`${site}/once-in-english`);
  await answerTo(shortUrl).toBe(410);
});
