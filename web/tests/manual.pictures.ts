// Draws the manual's pictures into docs/images. Run it with `make pictures`.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { button, expect, field, heading, openScreen, rows, signIn, test } from "./support/fixture";
import { binary } from "./support/stack";

test.use({ settings: { WAYPOST_FREE_LINKS: "" }, viewport: { width: 1440, height: 900 } });

const bitlyExport = `long_url,link,custom_bitlinks,title,created_at,clicks
https://shop.example/menu,https://bit.ly/3xK9aQp,https://bit.ly/table-menu,Table menu,2026-03-02T09:00:00+0000,1204
https://shop.example/sale,https://bit.ly/4bT7mRw,,Harvest sale,2026-04-11T09:00:00+0000,310
`;

test("the manual's pictures", async ({ page, api, stack }) => {
  async function draw(name: string) {
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await page.waitForLoadState("networkidle");
    await page.screenshot({ path: path.join(import.meta.dirname, `../../docs/images/${name}.png`) });
  }

  const owner = await api.owner("Marketing", 0);
  await signIn(page, owner);
  await field(page, "Destination URL").fill("https://shop.example/menu");
  await field(page, "Alias").fill("our-menu");
  await button(page, "Shorten").click();
  await expect(rows(page, "First steps").getByRole("img", { name: "Done" })).toBeVisible();
  await draw("first-link");
  await rows(page, "Links").getByRole("link").click();
  await expect(page.getByRole("img", { name: "The link’s code" })).toBeVisible();
  await draw("link");

  await page.goto(`/w/${owner.tenantId}/links/imports`);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "bitly.csv", mimeType: "text/csv", buffer: Buffer.from(bitlyExport) });
  await expect(page.getByRole("button", { name: /^Import \d/ })).toBeVisible();
  await draw("import");

  execFileSync(binary, ["demo", "--data", stack.folder]);
  await signIn(page, stack);
  await page.getByRole("button", { name: /switch workspace/ }).click();
  await page.getByRole("menuitem", { name: /^Demo/ }).click();
  await expect(rows(page, "Links")).toHaveCount(16);
  await draw("links");
  await openScreen(page, "Analytics");
  await expect(heading(page)).toHaveText("Analytics");
  await expect(page.getByLabel("Clicks by day")).toBeVisible();
  await expect(page.getByRole("img", { name: /^Clicks by country/ })).toBeAttached();
  await draw("dashboard");
});
