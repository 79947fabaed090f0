import { roundTicks } from "../src/features/analytics/metrics";
import { button, checkScreen, expect, field, heading, openScreen, rows, signIn, test } from "./support/fixture";
import { serve } from "./support/processes";

// An empty setting is its default.
test.use({
  settings: {
    WAYPOST_FREE_LINKS: "",
    WAYPOST_FETCH_DESTINATIONS: "on",
    WAYPOST_OUTBOUND_ALLOW: "127.0.0.1",
    WAYPOST_CDN: "cloudflare",
  },
});

const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0";

test("a new customer has ten free links, a checklist and a sample, until the first click", async ({ page, api }) => {
  const site = await serve((request, response) =>
    response.end(/\.(ico|png)$/.test(request.url ?? "") ? png : "<title>Shop</title>"),
  );
  try {
    await signIn(page, await api.owner("Ama Mensah", 0));
    await expect(rows(page, "First steps").first()).toContainText("covers 10 links");
    await checkScreen(page, "first-steps");
    await openScreen(page, "Analytics");
    await expect(page.getByRole("region", { name: "Sample" })).toContainText("the figures below are made up");
    await checkScreen(page, "analytics-sample");

    await openScreen(page, "Links");
    await field(page, "Destination URL").fill(site.url);
    await button(page, "Shorten").click();
    await expect(rows(page, "First steps").getByRole("img", { name: "Done" })).toHaveCount(1);
    await expect(rows(page, "Links").locator("img")).toHaveAttribute(
      "src",
      `data:image/png;base64,${png.toString("base64")}`,
    );
    const shortUrl = await page
      .getByRole("region", { name: "New link" })
      .getByRole("link")
      .first()
      .getAttribute("href");
    await fetch(shortUrl ?? "", { redirect: "manual", headers: { "User-Agent": browser, "CF-IPCountry": "GH" } });

    await rows(page, "Links").getByRole("link").click();
    await button(page, "Social card").click();
    await field(page, "Image URL").fill(`${site.url}/card.png`);
    await expect(page.getByRole("img", { name: "The card’s picture" })).toBeVisible();
    await field(page, "Image URL").clear();

    await openScreen(page, "Analytics");
    await expect(rows(page, "Country").locator("img")).toHaveAttribute("src", /GH/);
    await expect(page.getByRole("region", { name: "Sample" })).toBeHidden();
    await expect(page.getByRole("heading", { level: 2 }).first()).toHaveText("Top links");
    const map = page.getByRole("img", { name: /^Clicks by country/ });
    await expect(map).not.toHaveAttribute("viewBox", "0 0 800 400");
    await button(page, "Whole world").click();
    await expect(map).toHaveAttribute("viewBox", "0 0 800 400");
    await page.getByRole("radiogroup", { name: "Metric" }).getByText("Visitors").click();
    await expect(page.getByLabel("Visitors by day").locator(".period-before")).toBeAttached();
  } finally {
    await site.stop();
  }
});

test("a chart's ticks are round", () => {
  expect(roundTicks(2140)).toEqual([0, 500, 1000, 1500, 2000, 2500]);
  expect(roundTicks(3)).toEqual([0, 1, 2, 3]);
  expect(roundTicks(0)).toEqual([0, 1]);
  expect(roundTicks(26)).toEqual([0, 10, 20, 30]);
});

test("the manual is served by the app, with its guides and pictures", async ({ page }) => {
  await page.goto("/sign-in");
  await page.goto((await page.getByRole("link", { name: "Manual" }).getAttribute("href")) ?? "");
  await page.getByRole("link", { name: "Your first link" }).click();
  await expect(heading(page)).toHaveText("Your first link");
  await expect(page.getByRole("img", { name: /^A link's page/ })).toHaveJSProperty("naturalWidth", 1440);
  await checkScreen(page, "manual");
  await page.goto("/manual/no-such-page");
  await expect(heading(page)).toHaveText("Page not found");
});
