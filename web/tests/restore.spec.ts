import { execFileSync } from "node:child_process";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { apiOf } from "./support/api";
import { button, checkScreen, confirm, expect, field, heading, signIn, submitSignIn, test } from "./support/fixture";
import { start } from "./support/processes";
import { binary } from "./support/stack";

test("after a restore without its journal, an owner resets their password by mail and confirms a key", async ({
  browser,
  stack,
}) => {
  test.slow();
  const root = await mkdtemp(path.join(tmpdir(), "waypost-web-"));
  await chmod(root, 0o711);
  const [original, copy, file] = [path.join(root, "original"), path.join(root, "copy"), path.join(root, "backup")];
  const waypost = (...args: string[]) => execFileSync(binary, args, { stdio: "pipe" }).toString();
  const up = (folder: string) =>
    start(
      binary,
      ["up", "--data", folder, "--api-port", "0", "--redirect-port", "0"],
      { WAYPOST_FETCH_DESTINATIONS: "off", WAYPOST_BACKUP_EVERY: "0", WAYPOST_SMTP_URL: stack.mail.smtpUrl },
      (output) => output.includes("Waypost is ready"),
    );
  let stop = await up(original);
  try {
    waypost("backup", "--data", original, file);
    await stop();
    await rm(path.join(original, "backups"), { recursive: true });
    expect(waypost("restore", "--data", copy, file)).toContain("failed closed");
    stop = await up(copy);
    const local = JSON.parse(await readFile(path.join(copy, "local.json"), "utf8"));
    const statusWithKey = async () => {
      const reply = await fetch(`${local.apiUrl}/v1/links`, { headers: { Authorization: `Bearer ${local.apiKey}` } });
      return reply.status;
    };
    expect(await statusWithKey()).toBe(401);

    const page = await (await browser.newContext({ baseURL: local.apiUrl })).newPage();
    await page.goto("/sign-in");
    await submitSignIn(page, local);
    await expect(page.getByText("Reset it by mail to sign in.")).toBeVisible();
    waypost("restore", "--data", copy, "--live");
    await page.goto(await stack.mail.link(local.email, "/forgot-password"));
    await field(page, "Email").fill(local.email);
    await page.keyboard.press("Enter");
    const reset = await stack.mail.link(local.email, "/reset-password");
    const password = "a password chosen after the restore";
    await apiOf({ ...stack, ...local }).mutate("passwordReset", "PasswordResetInput", {
      token: new URL(reset).hash.slice(1),
      newPassword: password,
    });

    await signIn(page, { email: local.email, password });
    await expect(heading(page)).toHaveText("Links");
    await expect(page.getByText("waypost restore --nothing-happened")).toBeVisible();
    await checkScreen(page, "restored");
    await button(page, "Review").click();
    await confirm(page, "Confirm");
    await expect(page.getByText("Choose between 1 and")).toBeVisible();
    await page.getByRole("checkbox", { name: new RegExp(local.apiKey.slice(0, 8)) }).check();
    await checkScreen(page, "restored-confirm");
    await confirm(page, "Confirm");
    await expect(page.getByRole("dialog")).toBeHidden();
    expect(await statusWithKey()).toBe(200);
    await page.context().close();
  } finally {
    await stop();
    await rm(root, { recursive: true });
  }
});
