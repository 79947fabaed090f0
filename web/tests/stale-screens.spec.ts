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
  test,
} from "./support/fixture";
import { refusedAddress } from "./support/mailpit";
import { newAddress } from "./support/stack";

test("an open screen follows a change of role, and the end of its workspace", async ({ page, api }) => {
  const owner = await api.owner();
  await signIn(page, await api.teammate(owner, "VIEWER"));
  const { id } = (await api.post("{ tenant { members { id } } }", {}, owner.token)).data.tenant.members[1];
  const setRole = (role: string) =>
    api.post(
      `mutation($id: ID!) { memberUpdate(id: $id, input: { role: ${role} }) { userErrors { code } } }`,
      { id },
      owner.token,
    );
  await setRole("MEMBER");
  await expect(button(page, "Shorten")).toBeVisible();
  await setRole("VIEWER");
  await expect(button(page, "Shorten")).toBeHidden();
  await api.mutate("tenantDelete", "TenantDeleteInput", { name: "Ama's workspace" }, owner.token);
  await expect(heading(page)).toHaveText("Workspace not found");
  await expect(page.getByRole("button", { name: "No workspace: switch workspace" })).toBeVisible();
});

test("invitations say who sent them and what became of the mail, and offer single sign-on", async ({
  page,
  context,
  api,
  stack,
}) => {
  const [owner, invited] = [await api.owner(), newAddress()];
  await api.invite(owner, invited, "MEMBER");
  await api.invite(owner, refusedAddress, "MEMBER");
  await signIn(page, owner, `/w/${owner.tenantId}/members`);
  await expect(rows(page, "Pending invitations")).toHaveText([/no=mailbox.*Not sent/, /Invited by Ama Mensah.*Sent/]);
  await checkScreen(page, "invitations");

  await context.clearCookies();
  await page.goto(await stack.mail.link(invited, "/invitation"));
  await page.getByRole("link", { name: "Continue with Acme ID" }).click();
  await field(page, "Acme address").fill(invited);
  await button(page, "Log in").click();
  await button(page, "Accept invitation").click();
  await expect(page).toHaveURL(new RegExp(`${owner.tenantId}/links`));
});

test("a spent reset link says so before anything is typed", async ({ page }) => {
  await page.goto("/reset-password#spent");
  await expect(heading(page)).toHaveText("This link no longer works");
});

test("a key's form shows all that it will have, and the log shows old and new values", async ({ page, api }) => {
  const owner = await api.owner();
  await api.mutate("tenantUpdate", "TenantNameInput", { name: "Kente Shop" }, owner.token);
  await signIn(page, owner, `/w/${owner.tenantId}/api-keys`);
  await button(page, "Create key").first().click();
  await field(page, "Read webhooks").check();
  await expect(field(page, "Read the wallet")).toBeChecked();
  await expect(field(page, "Read the wallet")).toHaveAccessibleDescription("Comes with “Read webhooks”");
  await checkScreen(page, "key-implied");
  await confirm(page, "Cancel");
  await openScreen(page, "Audit log");
  await expect(rows(page, "Events").first()).toContainText("Name: Ama’s workspace → Kente Shop");
});
