import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { button, checkScreen, expect, field, heading, rows, signIn, test } from "./support/fixture";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

async function downloaded(within: Locator, name: string) {
  const download = within.page().waitForEvent("download");
  await within.getByRole("button", { name }).click();
  return readFile(await (await download).path(), "utf8");
}

test("a file is previewed, imported across an empty wallet, and exported", async ({ page, api, stack }) => {
  const site = stack.siteUrl;
  // Enough for three links, of which this takes one.
  const owner = await api.owner("Ama Mensah", 15);
  await api.link(owner, { alias: "made-here" });
  await api.link(await api.owner(), { alias: "moved-taken" });
  const file = [
    "Short link,URL,Title,Created,Clicks",
    `old.example/moved-spring,${site}/spring,<b>Spring,01/02/2024 09:30,120`,
    ...["summer", "autumn", "taken"].map((name) => `old.example/moved-${name},${site}/${name},,03/04/2024 10:00,7`),
    "old.example/moved-broken,ftp://127.0.0.1/file,,05/06/2024 11:00,0",
  ].join("\n");

  await signIn(page, owner);
  await link(page, "Import and export").click();
  await expect(heading(page)).toHaveText("Import and export");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "old links.csv", mimeType: "text/csv", buffer: Buffer.from(file) });
  await expect(heading(page)).toHaveText("old links.csv");
  await expect(field(page, "URL")).toHaveValue("URL");
  await checkScreen(page, "import-question");
  await field(page, "Title").selectOption("Destination");
  await button(page, "Show the preview").click();
  await expect(page.getByRole("alert")).toHaveText("Only one column can be “Destination”.");
  await field(page, "Title").selectOption("Title");
  await page.getByLabel("Day first").check();
  await field(page, "Time zone").selectOption("Asia/Tokyo");
  await button(page, "Show the preview").click();

  const preview = region(page, "Preview");
  await expect(preview).toContainText(/New3.*Here already0.*Changed0.*Conflicts1.*Invalid1/);
  await page.reload();
  await expect(preview).toContainText(/rows from old\.example will be on localhost/);
  await expect(preview).toContainText(/cost GHS.0\.15\. Your balance is GHS.0\.10\. Add GHS.0\.05/);
  await expect(rows(page, "Links to be made").first()).toContainText(
    /moved-spring · <b>Spring.*1 Feb 2024, 01:30.*120/,
  );
  await checkScreen(page, "import-preview");
  await page.getByRole("button", { name: "Import 3 links" }).click();

  await expect(region(page, "Progress")).toContainText(/Paused\..*Your balance is GHS.0\.00/);
  await api.credit(owner.tenantId, 5);
  await button(page, "Resume").click();
  await expect(region(page, "Result")).toContainText(/Made3Updated0Unchanged0Failed2/);
  await expect(rows(page, "Rows that failed")).toHaveText([/^Line 5.*moved-taken/, /^Line 6.*moved-broken/]);
  expect(await downloaded(region(page, "Rows that failed"), "Download CSV")).toMatch(/moved-taken.*\n.*moved-broken/);

  await link(page, "See your links").click();
  await rows(page, "Links").getByRole("link", { name: "moved-spring" }).click();
  await expect(page.getByText("120 came with its import")).toBeVisible();

  await link(page, "All links").click();
  await link(page, "Import and export").click();
  await expect(rows(page, "Imports")).toHaveText([/old links\.csv.*3 made · 2 failed.*Done/]);
  await checkScreen(page, "imports");
  expect(await downloaded(region(page, "Export links"), "CSV")).toContain(`${site}/autumn`);
  expect((await downloaded(region(page, "Export links"), "JSON Lines")).trim().split("\n")).toHaveLength(4);
  await page.getByLabel("Include password hashes").check();
  const withHashes = page.waitForRequest(/exports\/links.*passwordHashes=true/);
  expect(await downloaded(region(page, "Export links"), "CSV")).toContain(`${site}/autumn`);
  await withHashes;
  await field(page, "Last day").fill("2099-01-31");
  const asked = page.waitForRequest(/exports\/clicks/);
  await downloaded(region(page, "Export clicks"), "CSV");
  expect(new URL((await asked).url()).searchParams.get("to")).toBe("2099-01-31T23:00:00.000Z");
});

function upload(page: Page, name: string, buffer: Buffer) {
  return page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer });
}

test("an encoding is chosen by eye, a loss is accepted, and a new price is asked about", async ({
  page,
  api,
  stack,
}) => {
  const owner = await api.owner("Ama Mensah", 100);
  const file = `code,url,title,cloaking,team\nvisit-menu,${stack.siteUrl}/m,\xcc\xe5\xed\xfe,no,A\nvisit-framed,${stack.siteUrl}/f,,yes,B`;
  await signIn(page, owner);
  await link(page, "Import and export").click();
  await upload(page, "menus.csv", Buffer.from(file, "latin1"));

  await expect(page.getByText("encoding is not UTF-8: line 2")).toBeVisible();
  const decoded = page.getByRole("status", { name: "Text in this encoding" });
  await field(page, "Encoding").selectOption("windows-1252");
  await expect(decoded).toHaveText("Ìåíþ");
  await field(page, "Encoding").selectOption("windows-1251");
  await expect(decoded).toHaveText("Меню");
  await checkScreen(page, "import-encoding");
  await button(page, "Show the preview").click();

  const preview = region(page, "Preview");
  await expect(preview).toContainText(/New1.*Invalid1.*In 1 row, the link would lose what its column “cloaking” does/);
  await expect(rows(page, "Links to be made")).toHaveText([/visit-menu · Меню/]);
  await checkScreen(page, "import-losses");
  await button(page, "Include them all the same").click();
  await expect(preview).toContainText(/New2.*Invalid0/);

  await api.mutate(
    "tenantTermsSet",
    "TenantTermsInput",
    { tenantId: owner.tenantId, pricePerLink: 20 },
    stack.operatorKey,
  );
  await page.getByRole("button", { name: /Import 2 links for GHS.0\.10/ }).click();
  await expect(region(page, "Progress")).toContainText(/now cost GHS.0\.40, where GHS.0\.10 was agreed/);
  await button(page, "Resume").click();
  await expect(region(page, "Result")).toContainText(/Made2.*ChargedGHS.0\.40/);
  await checkScreen(page, "import-result");
});
