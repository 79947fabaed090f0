import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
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
import { serve } from "./support/processes";

test.use({ settings: { WAYPOST_OUTBOUND_ALLOW: "127.0.0.1" } });

type Received = { headers: IncomingHttpHeaders; body: string };

function isSigned({ headers, body }: Received, secret: string) {
  const signature = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"))
    .update(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)
    .digest("base64");
  return String(headers["webhook-signature"]).split(" ").includes(`v1,${signature}`);
}

test("a webhook is added, hears of a link, and is tested, resent, rotated and deleted", async ({ page, api }) => {
  const received: Received[] = [];
  let status = 200;
  const receiver = await serve(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status).end("<b>From the receiver</b>");
  });
  const nth = (index: number) => received[index] as Received;
  const dialog = page.getByRole("dialog");
  async function takeSecret() {
    const secret = await dialog.getByText(/^whsec_/).innerText();
    await confirm(page, "Done");
    return secret;
  }

  try {
    const owner = await api.owner();
    await signIn(page, owner);
    await openScreen(page, "Webhooks");
    await button(page, "Add webhook").click();
    await field(page, "Endpoint URL").fill("ftp://example.test");
    await field(page, "Description").fill("Our CRM");
    await confirm(page, "Add webhook");
    await expect(dialog).toContainText("The endpoint must be an http or https address.");
    await checkScreen(page, "webhook-add");
    await field(page, "Endpoint URL").fill(`${receiver.url}/hooks`);
    await confirm(page, "Add webhook");
    const secret = await takeSecret();
    await expect(rows(page, "Webhooks")).toContainText(/Our CRM.*Link created.*Enabled/);
    await checkScreen(page, "webhooks");

    const link = await api.link(owner, { title: "Spring sale" });
    await expect.poll(() => received.length).toBe(1);
    expect(JSON.parse(nth(0).body)).toMatchObject({ type: "link.created", data: link });
    expect(isSigned(nth(0), secret)).toBe(true);

    await page.getByRole("link", { name: "Our CRM" }).click();
    status = 500;
    await button(page, "Send test").click();
    await expect(page.getByText("The endpoint answered 500.")).toBeVisible();
    const log = rows(page, "Deliveries");
    await expect(log).toHaveText([/webhook\.test.*Answered 500.*Failed/, /link\.created/]);
    await checkScreen(page, "webhook");
    await log.last().getByRole("button", { name: "Details" }).click();
    await expect(dialog).toContainText(`"shortUrl": "${link.shortUrl}"`);
    await expect(dialog).toContainText("<b>From the receiver</b>");
    await checkScreen(page, "webhook-delivery");
    await page.keyboard.press("Escape");

    await button(page, "Rotate secret").click();
    await confirm(page, "Rotate secret");
    const rotated = await takeSecret();
    status = 200;
    await log.first().getByRole("button", { name: "Resend" }).click();
    await expect(log.first()).toContainText(/2 attempts.*Delivered/);
    expect(nth(2).headers["webhook-id"]).toBe(nth(1).headers["webhook-id"]);
    expect([isSigned(nth(1), rotated), isSigned(nth(2), rotated)]).toEqual([false, true]);

    await button(page, "Edit").click();
    await confirm(page, "Choose all");
    await confirm(page, "Save");
    await expect(page.getByText("All events")).toBeVisible();
    await button(page, "Disable").click();
    await expect(page.getByText("This webhook is disabled.")).toBeVisible();
    await api.link(owner, { title: "Skipped" });
    await button(page, "Enable").click();
    await expect(dialog).toContainText("1 event is waiting");
    await checkScreen(page, "webhook-enable");
    await page.getByRole("radio", { name: "Skip what is waiting" }).check();
    await confirm(page, "Enable");
    await button(page, "Disable").click();
    await expect(page.getByText("This webhook is disabled.")).toBeVisible();
    await api.link(owner, { title: "Sent late" });
    await button(page, "Enable").click();
    await confirm(page, "Enable");
    await expect.poll(() => received.slice(3).map(({ body }) => JSON.parse(body).data.title)).toEqual(["Sent late"]);
    await button(page, "Delete").click();
    await confirm(page, "Delete");
    await expect(heading(page)).toHaveText("Webhooks");
    await expect(page.getByText("No webhooks yet")).toBeVisible();
  } finally {
    await receiver.stop();
  }
});
