import type { Page } from "@playwright/test";
import { TOTP } from "otpauth";
import {
  button,
  checkScreen,
  confirm,
  expect,
  field,
  heading,
  signIn,
  signOut,
  submitSignIn,
  test,
} from "./support/fixture";
import { newAddress } from "./support/stack";

/** Finishes the dialog that shows the authenticator's key. */
async function enrol(page: Page) {
  const shown = page.getByRole("dialog").locator("code");
  const authenticator = new TOTP({ secret: await shown.innerText() });
  await field(page, "Code").fill(authenticator.generate());
  await confirm(page, "Turn on");
  await expect(page.getByRole("dialog")).toContainText("recovery codes");
  const recoveryCodes = (await shown.innerText()).split("\n");
  await confirm(page, "Done");
  return { authenticator, recoveryCodes };
}

async function verify(page: Page, code = "") {
  await field(page, "Code").fill(code);
  await button(page, "Verify").click();
}

async function signOn(page: Page, email: string) {
  await page.getByRole("link", { name: "Continue with Acme ID" }).click();
  await page.getByLabel("Acme address").fill(email);
  await button(page, "Log in").click();
}

test("two-step verification takes an authenticator's code or a recovery code", async ({ page, api }) => {
  const owner = await api.owner();
  const password = page.getByRole("dialog").getByLabel("Password", { exact: true });
  await signIn(page, owner, "/account");
  await button(page, "Turn on").click();
  await password.fill(owner.password);
  await confirm(page, "Continue");
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await checkScreen(page, "two-step-setup");
  const { authenticator, recoveryCodes } = await enrol(page);

  await signOut(page, "Ama Mensah");
  await submitSignIn(page, owner);
  await verify(page, "not-a-code");
  await expect(field(page, "Code")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "two-step");
  // Enrolling spent the current code, and the next one is already accepted.
  await verify(page, authenticator.generate({ timestamp: Date.now() + 30_000 }));
  await signOut(page, "Ama Mensah");

  await page.goto("/account");
  await submitSignIn(page, owner);
  await verify(page, recoveryCodes[0]);
  await expect(page.getByText(`On, with ${recoveryCodes.length - 1} recovery codes left.`)).toBeVisible();
  await button(page, "New recovery codes").click();
  await password.fill(owner.password);
  await confirm(page, "Replace codes");
  await confirm(page, "Done");
  await expect(page.getByText(`On, with ${recoveryCodes.length} recovery codes left.`)).toBeVisible();
  await button(page, "Turn off").click();
  await password.fill(owner.password);
  await confirm(page, "Turn off");
  await expect(button(page, "Turn on")).toBeVisible();
});

test("single sign-on makes an account, and does not skip its second step", async ({ page }) => {
  await page.goto("/account");
  await signOn(page, newAddress());
  await expect(button(page, "Set a password")).toBeVisible();
  await button(page, "Turn on").click();
  await confirm(page, "Continue");
  const { recoveryCodes } = await enrol(page);

  await signOut(page, "Sam Signon");
  await page.getByRole("link", { name: "Continue with Acme ID" }).click();
  await verify(page, recoveryCodes[0]);
  await expect(heading(page)).toHaveText("Links");
});

test("single sign-on refuses an address that the provider has not verified", async ({ page }) => {
  await page.goto("/sign-in");
  await signOn(page, `unverified-${newAddress()}`);
  await expect(page.getByRole("alert")).toContainText("has not verified");
});
