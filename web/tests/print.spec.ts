import { readFile } from "node:fs/promises";
import {
  button,
  checkScreen,
  confirm,
  expect,
  field,
  holdReplies,
  openScreen,
  rows,
  signIn,
  test,
} from "./support/fixture";

test("blank codes are styled, printed, and assigned by scanning one", async ({ page, api, stack }) => {
  await signIn(page, await api.owner());
  await openScreen(page, "Print");
  await button(page, "New style").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Stores");
  await dialog.getByLabel("Colour").fill("#ccc");
  await dialog.getByLabel("Caption").fill("{title} امسح");
  await checkScreen(page, "qr-style");
  await confirm(page, "Save style");
  await expect(rows(page, "Styles")).toHaveText([/StoresDefault/]);

  await button(page, "Make blank codes").click();
  await field(page, "How many").fill("3");
  await field(page, "Title").fill("Store");
  await checkScreen(page, "blank-codes");
  await confirm(page, "Make the codes");
  await expect(page.getByText("3 codes, on 1 page.")).toBeVisible();
  await expect(page.getByText("low contrast")).toBeVisible();
  const release = await holdReplies(page, "PrintStart");
  await button(page, "Make the file").click();
  await expect(button(page, "Make the file")).toBeDisabled();
  release();
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  expect(await readFile(await file.path(), "latin1")).toMatch(/^%PDF/);
  await checkScreen(page, "print");

  await openScreen(page, "Links");
  await field(page, "State").selectOption("Not assigned");
  await expect(rows(page, "Links")).toHaveCount(3);
  const code = `http://${await rows(page, "Links").first().getByRole("link").first().innerText()}`;
  await page.goto(`${code}?qr`);
  await page.getByRole("link", { name: "Did you print this code?" }).click();
  await field(page, "Destination URL").fill(`${stack.siteUrl}/accra`);
  await checkScreen(page, "assign");
  await button(page, "Assign").click();
  await expect(button(page, "Save changes")).toBeVisible();
  await page.goto(`${code}?qr`);
  await expect(page).toHaveURL(`${stack.siteUrl}/accra`);
});

test("a host is replaced across a selection, and put back", async ({ page, api }) => {
  const owner = await api.owner();
  for (const url of ["old.example/a", "other.example/b"]) await api.link(owner, { url });
  await signIn(page, owner);
  await field(page, "Select all").check();
  await button(page, "Replace").click();
  await field(page, "From").fill("old.example");
  await field(page, "To").fill("new example");
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("Give a host");
  await field(page, "To").fill("new.example/shop");
  await expect(page.getByText("1 of 2 links would change.")).toBeVisible();
  await checkScreen(page, "replace");
  await confirm(page, "Replace");
  await expect(rows(page, "Links").last()).toContainText("new.example/shop/a");
  await button(page, "Undo").click();
  await expect(rows(page, "Links").last()).toContainText("old.example/a");
});

test("a link becomes a page, which a visitor gets in their language", async ({ page, browser, api, stack }) => {
  const owner = await api.owner();
  const { shortUrl } = await api.link(owner, {});
  await signIn(page, owner);
  await rows(page, "Links").getByRole("link").first().click();
  await button(page, "Page").click();
  await field(page, "Show a page in place of a redirect").check();
  await field(page, "Heading").fill("Chez <Ama>");
  await button(page, "Add a button").click();
  await field(page, "Label").fill("Menu");
  await field(page, "Offer a contact card").check();
  await field(page, "Name").fill("Ama Mensah");
  await expect(page.frameLocator("iframe").getByRole("link", { name: "Save contact" })).toBeVisible();
  await button(page, "Save changes").click();
  await expect(field(page, "URL")).toHaveAttribute("aria-invalid", "true");
  await field(page, "URL").fill(`${stack.siteUrl}/menu`);
  await button(page, "Save changes").click();
  await expect(page.getByText("Not saved yet")).toBeHidden();
  await checkScreen(page, "page-editor");

  const visitor = await browser.newPage({ locale: "fr-CI" });
  await visitor.goto(shortUrl);
  await expect(visitor.getByRole("heading")).toHaveText("Chez <Ama>");
  const [card] = await Promise.all([
    visitor.waitForEvent("download"),
    visitor.getByText("Enregistrer le contact").click(),
  ]);
  expect(await readFile(await card.path(), "utf8")).toContain("FN:Ama Mensah");
  await visitor.getByRole("link", { name: "Menu" }).click();
  await expect(visitor).toHaveURL(`${stack.siteUrl}/menu`);
  await visitor.close();
});
