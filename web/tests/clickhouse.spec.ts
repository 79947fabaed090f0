import { checkScreen, expect, rows, signIn, test } from "./support/fixture";

// Nothing listens on this port.
test.use({ settings: { WAYPOST_CLICKHOUSE_URL: "http://127.0.0.1:1" } });

test("with ClickHouse down, links are listed and the dashboard says what is wrong", async ({ page, api }) => {
  const owner = await api.owner();
  const { id } = await api.link(owner);
  const message = /Statistics are unavailable, because ClickHouse cannot be reached/;
  await signIn(page, owner);
  await expect(rows(page, "Links")).toHaveCount(1);
  await page.goto(`/w/${owner.tenantId}/links/${id}`);
  await expect(page.getByText(message)).toBeVisible();
  await expect(page.getByLabel("Destination URL").first()).toBeEditable();
  await page.goto(`/w/${owner.tenantId}/analytics`);
  await expect(page.getByText(message)).toBeVisible();
  await checkScreen(page, "analytics-unavailable");
});
