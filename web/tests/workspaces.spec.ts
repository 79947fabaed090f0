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
  submitSignIn,
  test,
} from "./support/fixture";
import { newAddress } from "./support/stack";

test("an invitation brings in a newcomer, who sees only what the role allows", async ({ page, api, stack }) => {
  const owner = await api.owner();
  await api.link(owner);
  const email = newAddress();
  await signIn(page, owner);
  await openScreen(page, "Members");
  await button(page, "Invite").click();
  await field(page, "Email").fill(email);
  await page.getByRole("radio", { name: "Viewer" }).check();
  await checkScreen(page, "invite");
  await confirm(page, "Send invitation");
  await expect(rows(page, "Pending invitations")).toContainText(email);
  await signOut(page, "Ama Mensah");

  await page.goto(await stack.mail.link(email, "/invitation"));
  await field(page, "Your name").fill("Kofi Boateng");
  await field(page, "Password").fill("correct horse battery");
  await checkScreen(page, "invitation");
  await button(page, "Create account").click();
  await expect(rows(page, "Links")).toHaveCount(1);
  await expect(button(page, "Shorten")).toBeHidden();
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText([
    "Links",
    "Campaigns",
    "Print",
    "Analytics",
    "Customers",
    "Members",
    "Billing",
    "Connected apps",
    "Settings",
  ]);
  await page.goto(`/w/${owner.tenantId}/audit-log`);
  await expect(page.getByText("You do not have access")).toBeVisible();

  await openScreen(page, "Settings");
  await button(page, "Leave").click();
  await confirm(page, "Leave");
  await expect(heading(page)).toHaveText("Create a workspace");
  await checkScreen(page, "new-workspace");
  await page.goto(`/w/${owner.tenantId}/links`);
  await expect(heading(page)).toHaveText("Workspace not found");
});

test("someone with an account signs in, accepts and switches between workspaces", async ({ page, api, stack }) => {
  const [host, guest] = await Promise.all([api.owner(), api.owner("Kofi Boateng")]);
  await api.link(host, { title: "The host's" });
  await api.invite(host, guest.email, "MEMBER");
  await page.goto(await stack.mail.link(guest.email, "/invitation"));
  await page.getByRole("link", { name: "Sign in to continue" }).click();
  await submitSignIn(page, guest);
  await button(page, "Accept invitation").click();
  await expect(rows(page, "Links")).toContainText("The host's");

  await page.getByRole("button", { name: "switch workspace" }).click();
  await page.getByRole("menuitem", { name: "Kofi" }).click();
  await expect(page).toHaveURL(`/w/${guest.tenantId}/links`);
  await expect(page.getByText("No links yet")).toBeVisible();
});

test("an owner manages members, and the audit log records it", async ({ page, api }) => {
  const owner = await api.owner();
  await api.teammate(owner, "MEMBER");
  await api.invite(owner, newAddress(), "VIEWER");
  await signIn(page, owner, `/w/${owner.tenantId}/members`);
  await checkScreen(page, "members");
  await button(page, "Revoke").click();
  await expect(page.getByText("Nobody is waiting")).toBeVisible();

  const kofi = rows(page, "Members").filter({ hasText: "Kofi" });
  await kofi.getByRole("button", { name: "Change role" }).click();
  await page.getByRole("radio", { name: "Admin" }).check();
  await confirm(page, "Save");
  await expect(kofi).toContainText("Admin");
  await button(page, "Remove").click();
  await confirm(page, "Remove");
  await expect(kofi).toHaveCount(0);

  await openScreen(page, "Audit log");
  await expect(rows(page, "Events").first()).toContainText(/Ama Mensah removed.*Kofi Boateng/);
  await checkScreen(page, "audit-log");
});

test("a workspace is made, renamed and deleted, from a phone", async ({ page, api }) => {
  const owner = await api.owner();
  await signIn(page, owner, `/w/${owner.tenantId}/settings`);
  await checkScreen(page, "settings");
  await page.setViewportSize({ width: 375, height: 720 });
  await button(page, "Open the menu").click();
  await page.getByRole("button", { name: "switch workspace" }).click();
  await page.getByRole("menuitem", { name: "Create workspace" }).click();
  await field(page, "Name").fill("Side project");
  await button(page, "Create workspace").click();
  await expect(heading(page)).toHaveText("Links");

  await button(page, "Open the menu").click();
  await checkScreen(page, "menu");
  await openScreen(page, "Settings");
  await field(page, "Workspace name").fill("Harmattan");
  await button(page, "Save").click();
  await expect(page.getByRole("banner")).toContainText("Harmattan");
  await button(page, "Leave").click();
  await confirm(page, "Leave");
  await expect(page.getByRole("alert")).toContainText("owner");
  await confirm(page, "Cancel");

  await button(page, "Delete").click();
  await page.getByLabel("name to confirm").fill("Harmattan");
  await confirm(page, "Delete workspace");
  await expect(page).toHaveURL(`/w/${owner.tenantId}/links`);
});

test("an API key is shown once, has only its scopes, and stops when revoked", async ({ page, api }) => {
  const owner = await api.owner();
  await signIn(page, owner, `/w/${owner.tenantId}/api-keys`);
  await button(page, "Create key").click();
  await field(page, "Name").fill("Reports");
  await field(page, "Change links").uncheck();
  await field(page, "Expires").selectOption("In 7 days");
  await checkScreen(page, "api-key-create");
  await confirm(page, "Create key");
  const secret = await page.getByRole("dialog").locator("code").innerText();
  await confirm(page, "Done");
  await expect(rows(page, "API keys")).toContainText(/Reports.*Read links, Read clicks.*Expires in 7 days/);
  await expect(page.getByText(secret)).toHaveCount(0);
  await checkScreen(page, "api-keys");

  const refusal = async (query: string) => (await api.post(query, {}, secret)).errors?.[0].extensions.code;
  expect(await refusal("{ links { totalCount } }")).toBeUndefined();
  expect(await refusal("{ tenant { members { id } } }")).toBe("FORBIDDEN");
  await button(page, "Revoke").click();
  await confirm(page, "Revoke");
  await expect(page.getByText("No API keys yet")).toBeVisible();
  expect(await refusal("{ links { totalCount } }")).toBe("UNAUTHENTICATED");
});

test("a removed member's keys are revoked, but for those that are taken over", async ({ page, api }) => {
  const owner = await api.owner();
  const admin = await api.teammate(owner, "ADMIN");
  const create = "mutation($name: String!) { apiKeyCreate(input: {name: $name, scopes: [LINKS_WRITE]}) { secret } }";
  const secrets: string[] = [];
  for (const name of ["Shop", "Laptop"]) {
    secrets.push((await api.post(create, { name }, admin.token)).data.apiKeyCreate.secret);
  }
  const dialog = page.getByRole("dialog");
  await signIn(page, owner, `/w/${owner.tenantId}/members`);
  await rows(page, "Members").filter({ hasText: "Kofi" }).getByRole("button", { name: "Change role" }).click();
  await page.getByRole("radio", { name: "Viewer" }).check();
  await expect(dialog).toContainText("This revokes 2 API keys");
  await page.getByRole("radio", { name: "Member" }).check();
  await expect(dialog).not.toContainText("This revokes");
  await confirm(page, "Cancel");

  await button(page, "Remove").click();
  await page.getByRole("checkbox", { name: "Take over Shop" }).check();
  await checkScreen(page, "member-remove");
  await confirm(page, "Remove");
  await expect(rows(page, "Members")).toHaveCount(1);
  await openScreen(page, "API keys");
  await expect(rows(page, "API keys")).toHaveText([/Shop.*Belongs to Ama Mensah/]);
  const answers = await Promise.all(secrets.map((secret) => api.post("{ tenant { id } }", {}, secret)));
  expect(answers.map(({ data }) => data?.tenant.id)).toEqual([owner.tenantId, undefined]);
});
