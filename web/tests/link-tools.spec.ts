import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Page } from "@playwright/test";
import { button, checkScreen, confirm, expect, field, openScreen, rows, signIn, test } from "./support/fixture";

const browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0";

async function downloaded(page: Page, name: string) {
  const download = page.waitForEvent("download");
  await confirm(page, name);
  return readFile(await (await download).path());
}

test("links are made, tagged, archived and deleted in bulk, and brought back", async ({ page, api, stack }) => {
  const owner = await api.owner();
  const site = stack.siteUrl;
  await api.link(owner, { alias: "bulk-later", startsAt: "2099-01-01T00:00:00Z", password: "open sesame" });
  await signIn(page, owner);
  const links = rows(page, "Links");
  const results = rows(page, "Results");
  await expect(links).toHaveText([/Scheduled/]);
  await expect(links.getByRole("img", { name: "Has a password" })).toBeVisible();

  await button(page, "Add many").click();
  await field(page, "One URL a line").fill(`${site}/a,b, bulk-one, Fish, chips\n\n${site}/c\tbulk-later`);
  await confirm(page, "Create 2 links for GHS 0.10");
  await expect(results).toHaveText([/^Failed .*\/c — ./, /^Created .*bulk-one → .*\/a,b$/]);
  await expect(field(page, "Lines that failed")).toHaveValue(`${site}/c\tbulk-later`);
  await checkScreen(page, "links-add-many");
  await field(page, "Lines that failed").fill(`${site}/c\tbulk-two`);
  await confirm(page, "Create 1 link for GHS 0.05");
  await expect(page.getByRole("dialog").getByRole("status").first()).toHaveText(/Created 1 link for GHS.0\.05/);
  await confirm(page, "Done");
  await expect(links).toHaveText([/bulk-two/, /bulk-one.*Fish, chips/, /bulk-later/]);

  await field(page, "Select all").click();
  await links.last().getByRole("checkbox").uncheck();
  await button(page, "Tag").click();
  await field(page, "Tags to add").fill("2027");
  await confirm(page, "Apply");
  await expect(page.getByText("Tagged 2 links")).toBeVisible();
  await links.first().getByRole("checkbox").check();
  await checkScreen(page, "links-bulk");
  await button(page, "Clear").click();
  await links.first().getByRole("link", { name: "2027", exact: true }).click();
  await expect(links).toHaveText([/bulk-two/, /bulk-one/]);
  await expect(field(page, "Tag")).toHaveValue("2027");

  async function applyTo(alias: string, action: string) {
    await links.filter({ hasText: alias }).getByRole("checkbox").check();
    await button(page, action).click();
    await confirm(page, action);
    await expect(page.getByText(`${action}d 1 link`, { exact: true })).toBeVisible();
  }
  await applyTo("bulk-two", "Archive");
  await applyTo("bulk-one", "Deactivate");
  await expect(links).toHaveText([/bulk-one.*Deactivated/]);
  await applyTo("bulk-one", "Activate");
  await expect(links).not.toContainText("Deactivated");
  await applyTo("bulk-one", "Delete");
  await field(page, "Show").selectOption("Recently deleted");
  await links.getByRole("button", { name: /^Bring back .*bulk-one/ }).click();
  await expect(links).toHaveCount(0);

  await field(page, "Show").selectOption("Archived");
  await links.getByRole("link", { name: "bulk-two" }).click();
  await button(page, "Unarchive").click();
  await expect(button(page, "Archive")).toBeVisible();
  await openScreen(page, "Links");
  await expect(links).toHaveText([/bulk-two/, /bulk-one/, /bulk-later/]);
});

test("a link is explained, drawn as a QR code, counted by rule and restored", async ({ page, api, stack }) => {
  const owner = await api.owner();
  const site = stack.siteUrl;
  const rules = [
    { countries: ["GH"], url: `${site}/ghana` },
    { languages: ["fr"], url: `${site}/french` },
  ];
  const { id, shortUrl } = await api.link(owner, { url: `${site}/old`, rules, tags: ["print"], notes: "<b>Poster" });
  await api.link(owner, { tags: ["unclicked"] });
  const edit = "mutation($id: ID!, $url: String) { linkUpdate(id: $id, input: { url: $url }) { link { id } } }";
  await api.post(edit, { id, url: `${site}/new` }, owner.token);
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  const dialog = page.getByRole("dialog");
  await expect(page.getByRole("region", { name: "Overview" })).toContainText(/\+<b>Posterprint/);

  await button(page, "QR code").click();
  const picture = dialog.getByRole("img", { name: /^QR code of / });
  const scanned = (await picture.getAttribute("alt"))?.replace("QR code of ", "") ?? "";
  for (const [url, language] of [
    [scanned, "fr"],
    [shortUrl, "en"],
  ] as const) {
    const request = { redirect: "manual", headers: { "User-Agent": browser, "Accept-Language": language } } as const;
    await expect.poll(async () => (await fetch(url, request)).status).toBe(302);
  }
  await dialog.getByLabel("Size").selectOption("256");
  await dialog.locator("input[type=file]").setInputFiles(path.join(import.meta.dirname, "support/logo.svg"));
  await dialog.getByLabel("Colour").fill("#cccccc");
  await dialog.getByLabel("Colour").blur();
  await expect(dialog.getByRole("status")).toContainText(/contrast/i);
  expect(String(await downloaded(page, "Download SVG"))).toMatch(/#cccccc.*<image/s);
  const widthOffset = 16;
  expect((await downloaded(page, "Download PNG")).readUInt32BE(widthOffset)).toBe(256);
  await checkScreen(page, "link-qr");
  await confirm(page, "Close");

  await button(page, "Explain").click();
  const answer = dialog.getByRole("region", { name: "Answer" });
  await expect(answer).toContainText(`Location: ${site}/new`);
  await dialog.getByLabel("Language").fill("fr-CA, en;q=0.8");
  await expect(answer).toContainText(`HTTP 302\nLocation: ${site}/french`);
  await expect(answer.getByRole("listitem").filter({ hasText: "Wins" })).toHaveText([/^Rule 2/]);
  await expect(answer).toContainText("is current");
  await checkScreen(page, "link-explain");
  await confirm(page, "Close");

  await button(page, "History").click();
  await expect(rows(page, "Versions")).toHaveText([/Ama Mensah.*\/old → .*\/new/, /\/old/]);
  await checkScreen(page, "link-history");
  await confirm(page, "Restore");
  await expect(dialog).toContainText(/changes this:Destination: .*\/new → .*\/old/);
  await checkScreen(page, "link-restore");
  await confirm(page, "Restore this version");
  await expect(rows(page, "Versions")).toHaveText([/\/new → .*\/old/, /\/new/, /\/old/]);
  await confirm(page, "Close");
  await expect(field(page, "Destination URL")).toHaveValue(`${site}/old`);

  const figures = page.getByRole("region", { name: "Clicks", exact: true });
  await expect(figures).toContainText(/Clicks2.*QR scans150%/);
  await page.getByRole("region", { name: "Sources" }).getByText("Entry").click();
  await rows(page, "Entry").getByRole("button", { name: "Scanned the QR code" }).click();
  await expect(rows(page, "Route")).toHaveText([/^Rule 2 · .*\/french 1 100%/]);

  await openScreen(page, "Analytics");
  await page.getByRole("combobox", { name: "Tag", exact: true }).selectOption("unclicked");
  await expect(figures).toContainText("Clicks0");
  await page.getByRole("combobox", { name: "Tag", exact: true }).selectOption("print");
  await expect(figures).toContainText("Clicks2");
});
