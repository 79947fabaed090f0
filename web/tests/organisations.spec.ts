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
  test,
} from "./support/fixture";

test("an agency runs a client from one wallet, and the client sees no money", async ({ page, api, stack }) => {
  const owner = await api.owner();
  await signIn(page, owner, "/new-organisation");
  await field(page, "Name").fill("Harmattan");
  await button(page, "Create organisation").click();
  await expect(page.getByText("No workspaces yet")).toBeVisible();
  const organisation = page.url().split("/")[4] ?? "";
  await api.credit(organisation, 500);

  await page.getByRole("link", { name: "New workspace" }).click();
  await field(page, "Name").fill("Cocoa House");
  await button(page, "Create workspace").click();
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Shorten").click();
  await expect(rows(page, "Links")).toHaveCount(1);
  await expect(page.getByText(/Balance GHS.4.95/)).toBeVisible();
  await openScreen(page, "Settings");
  await field(page, "Colour").fill("#b45309");
  await button(page, "Save branding").click();
  await expect(page.getByText("Branding saved")).toBeVisible();
  await checkScreen(page, "client-settings");

  await page.goto(`/w/${organisation}`);
  await button(page, "Limit").click();
  await field(page, "Most in a month").fill("0.0x");
  await confirm(page, "Save");
  await expect(page.getByText("Enter an amount")).toBeVisible();
  await field(page, "Most in a month").fill("0.05");
  await confirm(page, "Save");
  await expect(rows(page, "Workspaces")).toContainText("At its limit");
  await checkScreen(page, "organisation");
  await openScreen(page, "Billing");
  await expect(rows(page, "By workspace")).toContainText(/Cocoa House.*1 link/);

  await openScreen(page, "Sign-in");
  await button(page, "Add a mail domain").click();
  await field(page, "Mail domain").fill("harmattan.example");
  await confirm(page, "Add");
  const record = rows(page, "The record for harmattan.example").locator("code");
  await expect(record).toHaveCount(3);
  const [type = "", name = "", value = ""] = await record.allTextContents();
  stack.dns.set(type, name, value);
  await button(page, "Check now").click();
  await expect(page.getByText("Proved", { exact: true })).toBeVisible();
  await checkScreen(page, "company-sign-in");
  await button(page, "Connect a provider").click();
  await checkScreen(page, "company-provider");
  await confirm(page, "Cancel");

  const client = await api.owner("Esi Owusu");
  const joining = `mutation { organisationJoin(organisationId: "${organisation}") { userErrors { code } } }`;
  expect((await api.post(joining, {}, owner.token)).data.organisationJoin.userErrors).toEqual([]);
  await api.invite(owner, client.email, "MEMBER");
  await signOut(page, "Ama Mensah");
  await signIn(page, client);
  await page.goto(await stack.mail.link(client.email, "/invitation"));
  await button(page, "Accept invitation").click();
  await expect(page).toHaveURL(`/w/${owner.tenantId}/links`);
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Shorten").click();
  await expect(rows(page, "Links")).toHaveCount(1);
  await expect(page.getByText(/GHS|Billing|Cocoa House/)).toHaveCount(0);
});

test("links go into a folder, and then to another workspace", async ({ page, api }) => {
  const [giver, receiver] = await Promise.all([api.owner(), api.owner("Kofi Boateng")]);
  const link = await api.link(giver, { title: "Poster" });
  await api.link(giver, { title: "Flyer" });
  await signIn(page, giver, `/w/${giver.tenantId}/folders`);
  await button(page, "New folder").click();
  await field(page, "Name").fill("Launch");
  await field(page, "Limit who sees it").check();
  await checkScreen(page, "folder");
  await confirm(page, "Save");
  await expect(rows(page, "Folders")).toContainText("Limited to admins");

  await openScreen(page, "Links");
  await rows(page, "Links").filter({ hasText: "Poster" }).getByRole("checkbox").check();
  await button(page, "Move").click();
  await page.getByRole("dialog").getByLabel("Folder").selectOption("Launch");
  await confirm(page, "Apply");
  await expect(page.getByText(/Moved 1/)).toBeVisible();
  await field(page, "Folder").selectOption("Launch");
  await expect(rows(page, "Links")).toHaveText([/Poster/]);

  await field(page, "Select all").check();
  await checkScreen(page, "links-in-folder");
  await button(page, "Transfer").click();
  await field(page, "The receiving workspace’s ID").fill(receiver.tenantId);
  await confirm(page, "Make the offer");
  await expect(rows(page, "Transfers")).toContainText("Offered");
  await signOut(page, "Ama Mensah");

  await signIn(page, receiver, `/w/${receiver.tenantId}/transfers`);
  await checkScreen(page, "transfers");
  await button(page, "Accept").click();
  await confirm(page, "Accept");
  await expect(rows(page, "Transfers")).toContainText("Done", { timeout: 20_000 });
  expect((await fetch(link.shortUrl, { redirect: "manual" })).status).toBe(302);
  await openScreen(page, "Links");
  await expect(rows(page, "Links")).toHaveCount(1);
});

test("a passkey signs in with no password, until it is removed", async ({ page, api, context }) => {
  const device = await context.newCDPSession(page);
  await device.send("WebAuthn.enable");
  await device.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  const owner = await api.owner();
  await signIn(page, owner, "/account");
  await button(page, "Add a passkey").click();
  await field(page, "Name").fill("Laptop");
  await field(page, "Password").last().fill(owner.password);
  await confirm(page, "Continue");
  await expect(rows(page, "Passkeys")).toContainText("Not used yet");
  await checkScreen(page, "passkeys");

  await signOut(page, "Ama Mensah");
  await checkScreen(page, "ways-in");
  await button(page, "Use a passkey").click();
  await expect(heading(page)).toHaveText("Links");
  await page.goto("/account");
  await button(page, "Remove").click();
  await confirm(page, "Remove");
  await expect(page.getByText("Passkey removed")).toBeVisible();
  await signOut(page, "Ama Mensah");
  await button(page, "Use a passkey").click();
  await expect(page.getByRole("alert")).toContainText("passkey");
});
