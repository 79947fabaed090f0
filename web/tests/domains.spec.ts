import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import type { apiOf, Person } from "./support/api";
import {
  test as base,
  button,
  checkScreen,
  confirm,
  expect,
  field,
  heading,
  openScreen,
  rows,
  signIn,
} from "./support/fixture";
import { freePort, serve } from "./support/processes";
import type { Stack } from "./support/stack";

const target = "links.waypost.example";

// The certificate authority is down: what listens at its address speaks no TLS.
const test = base.extend({
  settings: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const authority = await serve();
      await use({
        WAYPOST_DOMAIN_TARGET: target,
        WAYPOST_ACME_DIRECTORY: `https://127.0.0.1:${authority.port}/directory`,
        WAYPOST_ACME_ZONE: "acme.waypost.example",
        WAYPOST_ACME_ZONE_SERVER: "ns.waypost.example",
        WAYPOST_ACME_ZONE_ADDR: `127.0.0.1:${await freePort()}`,
      });
      await authority.stop();
    },
    { scope: "worker" },
  ],
});

/** Asks the redirect node for a path, as a visitor to `host` would. */
async function visit(stack: Stack, host: string, path: string) {
  const request = get({ host: "127.0.0.1", port: new URL(stack.shortUrl).port, path, headers: { host } });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  return { status: response.statusCode, location: response.headers.location, body: await text(response) };
}

async function copied(page: Page, what: string) {
  await button(page, `Copy the ${what}`).first().click();
  return page.evaluate(() => navigator.clipboard.readText());
}

async function setRecord(page: Page, stack: Stack, type: string) {
  stack.dns.set(type, await copied(page, `${type} record’s name`), await copied(page, `${type} record’s value`));
}

async function addDomain(page: Page, pasted: string) {
  await button(page, "Add domain").click();
  await field(page, "Domain").fill(pasted);
  await confirm(page, "Add domain");
}

/** Gives the owner a verified domain, and returns the path of its screen. */
async function provenDomain(api: ReturnType<typeof apiOf>, stack: Stack, owner: Person, hostname: string) {
  const selection = "domain { id dnsRecords { type name value } }";
  const { domain } = await api.mutate("domainAdd", "DomainAddInput", { hostname }, owner.token, selection);
  for (const { type, name, value } of domain.dnsRecords) stack.dns.set(type, name, value);
  const verify = "mutation($id: ID!) { domainVerify(id: $id) { domain { verified } } }";
  expect((await api.post(verify, { id: domain.id }, owner.token)).data.domainVerify.domain.verified).toBe(true);
  return `/w/${owner.tenantId}/domains/${domain.id}`;
}

test("a domain is added, proven, given a link and removed", async ({ page, api, stack }) => {
  const host = "go.acme.example";
  const owner = await api.owner();
  await api.link(owner, { alias: "launch" });
  await signIn(page, owner);
  await expect(rows(page, "Links")).toHaveCount(1);
  await expect(field(page, "Domain")).toBeHidden();
  await openScreen(page, "Domains");
  await addDomain(page, "co.uk");
  await expect(field(page, "Domain")).toHaveAccessibleDescription(/Nobody can own/);
  await checkScreen(page, "domain-add");
  await field(page, "Domain").fill("https://Go.Acme.example/");
  await confirm(page, "Add domain");
  await expect(heading(page)).toHaveText(host);

  stack.dns.set("TXT", `_waypost.${host}.acme.example`, await copied(page, "TXT record’s value"));
  stack.dns.set("CNAME", host, "old-shortener.example");
  await button(page, "Check now").click();
  await expect(rows(page, "What is wrong")).toHaveText([/adds the zone itself/, /leads to old-shortener\.example/]);
  await expect(rows(page, "What DNS answers")).toHaveText([/TXT/, /old-shortener\.example/]);
  await expect(rows(page, "Optional record")).toContainText(`_acme-challenge.${host}`);
  await expect(button(page, "Save settings")).toBeHidden();
  await checkScreen(page, "domain-unverified");

  // The server's own check, and the screen's polling, need no click.
  await setRecord(page, stack, "TXT");
  await expect(page.getByText("Not pointing here")).toBeVisible();
  await setRecord(page, stack, "CNAME");
  await button(page, "Check now").click();
  await expect(page.getByText("Awaiting certificate")).toBeVisible();
  await expect(rows(page, "What is wrong")).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Certificate" })).toContainText("could not be ordered");
  await checkScreen(page, "domain");

  await openScreen(page, "Links");
  await field(page, "Alias").fill("launch");
  await expect(field(page, "Alias")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Domain").selectOption(`${host}/`);
  await expect(page.getByText("This alias is free.")).toBeVisible();
  await field(page, "Destination URL").fill(`${stack.siteUrl}/branded`);
  await checkScreen(page, "links-domain");
  await button(page, "Shorten").click();
  await expect(rows(page, "Links").first()).toContainText(`${host}/launch`);
  await expect.poll(async () => (await visit(stack, host, "/launch")).location).toBe(`${stack.siteUrl}/branded`);

  await openScreen(page, "Domains");
  await expect(rows(page, "Domains")).toHaveText([/go\.acme\.example/, /Shared by every workspace/]);
  await checkScreen(page, "domains");
  await rows(page, "Domains").getByRole("link").click();
  stack.dns.remove("TXT", `_waypost.${host}`);
  await button(page, "Check now").click();
  await expect(page.getByText("The TXT proof went missing")).toBeVisible();
  await page.goto(await stack.mail.link(owner.email, new URL(page.url()).pathname));
  await expect(page.getByText("Proof lost")).toBeVisible();

  await button(page, "Remove").click();
  await expect(page.getByRole("dialog")).toContainText("stop working");
  await checkScreen(page, "domain-remove");
  await confirm(page, "Remove");
  await expect(rows(page, "Domains")).toHaveCount(1);
  await expect.poll(async () => (await visit(stack, host, "/launch")).status).toBe(404);
  await openScreen(page, "Links");
  await rows(page, "Links").filter({ hasText: "Domain not verified" }).getByRole("link").click();
  await expect(page.getByText("so visitors get 404")).toBeVisible();
  await checkScreen(page, "link-without-domain");
});

test("a domain's page, fallback, settings and app files reach visitors", async ({ page, api, stack }) => {
  const host = "go.pages.example";
  const owner = await api.owner();
  await signIn(page, owner, await provenDomain(api, stack, owner, host));

  await button(page, "Edit the unknown link page").click();
  const preview = page.getByTitle("Preview").contentFrame();
  await expect(preview.getByRole("heading")).toBeVisible();
  await field(page, "Heading").fill("<b>Nothing</b> here");
  await field(page, "Colour").fill("#aa3300");
  await field(page, "Button text").fill("Go to the shop");
  await expect(field(page, "Button URL")).toHaveAccessibleDescription(/where the button leads/);
  await field(page, "Button URL").fill(`${stack.siteUrl}/shop`);
  const previewButton = preview.getByRole("link", { name: "Go to the shop" });
  const logo = page.locator("input[type=file]");
  await logo.setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("not a picture") });
  await expect(page.getByText("cannot be read as a picture")).toBeVisible();
  await logo.setInputFiles({ name: "logo.bmp", mimeType: "image/bmp", buffer: noise(900, 300) });
  await expect(preview.locator("img")).toBeVisible();
  await expect(preview.getByRole("heading")).toHaveText("<b>Nothing</b> here");
  await expect(previewButton).toHaveCSS("background-color", "rgb(170, 51, 0)");
  await previewButton.click();
  await checkScreen(page, "domain-page");
  await expect(previewButton, "the preview's button leads nowhere").toBeVisible();
  await confirm(page, "Save page");
  await expect(rows(page, "Pages").first()).toContainText("Your own page");
  await expect.poll(async () => (await visit(stack, host, "/nothing")).body).toMatch(/data:image.*Go to the shop/s);
  await button(page, "Reset the unknown link page").click();
  await confirm(page, "Reset");
  await expect.poll(async () => (await visit(stack, host, "/nothing")).body).not.toContain("Go to the shop");

  const fallback = field(page, "Fallback for unknown codes");
  await fallback.fill("https://{code}.old.example/");
  await button(page, "Save settings").click();
  await expect(fallback).toHaveAccessibleDescription(/only after the host/);
  await fallback.fill(`${stack.siteUrl}/old/{code}`);
  await field(page, "Home page").fill(`${stack.siteUrl}/home`);
  await field(page, "Default for new links").check();
  await field(page, "Easy codes").check();
  await field(page, "Code length").fill("9");
  await button(page, "Save settings").click();
  await expect.poll(async () => (await visit(stack, host, "/abc")).location).toBe(`${stack.siteUrl}/old/abc`);
  expect((await visit(stack, host, "/")).location).toBe(`${stack.siteUrl}/home`);

  await field(page, "assetlinks.json").fill("{}");
  await button(page, "Save app settings").click();
  await expect(field(page, "assetlinks.json")).toHaveAccessibleDescription(/valid JSON/);
  await field(page, "assetlinks.json").fill('[{"relation":[]}]');
  await button(page, "Save app settings").click();
  await expect
    .poll(async () => (await visit(stack, host, "/.well-known/assetlinks.json")).body)
    .toBe('[{"relation":[]}]');

  await openScreen(page, "Links");
  await expect(field(page, "Domain")).toHaveValue(host);
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Shorten").click();
  await expect(rows(page, "Links").getByRole("link")).toHaveText(/^go\.pages\.example\/[a-z0-9]{9}$/);
});

test("an app link takes the domain's look, and falls back without the app", async ({ page, api, stack }) => {
  const host = "go.apps.example";
  const owner = await api.owner();
  const trust = "mutation($id: ID!) { tenantTrustSet(tenantId: $id, trusted: true) { userErrors { code } } }";
  await api.post(trust, { id: owner.tenantId }, stack.operatorKey);
  await signIn(page, owner, await provenDomain(api, stack, owner, host));
  await button(page, "Edit the logo and colour").click();
  await field(page, "Colour").fill("#aa3300");
  await field(page, "Colour").blur();
  await page.locator("input[type=file]").setInputFiles({ name: "a.bmp", mimeType: "image/bmp", buffer: noise(90, 30) });
  await expect(button(page, "Remove the logo")).toBeAttached();
  await checkScreen(page, "domain-look");
  await confirm(page, "Save");
  await page.getByPlaceholder("myshop").fill("myshop://");
  await page.keyboard.press("Enter");
  await button(page, "Save app settings").click();
  await expect(page.getByText("myshop", { exact: true })).toBeVisible();
  await checkScreen(page, "domain-apps");
  await api.link(owner, {
    domain: host,
    alias: "app",
    url: "myshop://item/1",
    appFallbackUrl: `${stack.siteUrl}/store`,
  });
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, "As _redirects").click()]);
  expect(await text(await file.createReadStream())).toContain(`/app ${stack.siteUrl}/store 302`);

  await expect.poll(async () => (await visit(stack, host, "/app")).body).toMatch(/#aa3300.*data:image/s);
  const link = `${stack.shortUrl}/app`;
  await page.route(link, async (route) => route.fulfill({ response: await route.fetch({ headers: { host } }) }));
  await page.goto(link, { waitUntil: "commit" });
  await expect(page).toHaveURL(`${stack.siteUrl}/store`);
});

test("a certificate is uploaded and removed", async ({ page, api, stack }) => {
  const host = "go.secure.example";
  const owner = await api.owner();
  await signIn(page, owner, await provenDomain(api, stack, owner, host));
  const section = page.getByRole("region", { name: "Certificate" });
  const { chain, key } = selfSigned(host);

  await button(page, "Upload your own").click();
  await field(page, "Certificate chain").fill(chain);
  await field(page, "Private key").fill(selfSigned(host).key);
  await confirm(page, "Upload");
  await expect(field(page, "Private key")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "certificate-upload");
  await field(page, "Private key").fill(key);
  await confirm(page, "Upload");
  await expect(section).toContainText(/Issued by Acme.*not renewed/);
  await expect(page.getByRole("dialog")).toBeHidden();
  await checkScreen(page, "certificate");

  await button(page, "Remove certificate").click();
  await confirm(page, "Remove certificate");
  await expect(section).toContainText("Automatic renewal");
});

test("an operator adds a shared domain, which a member can use but not change", async ({ page, api, stack }) => {
  await signIn(page, stack);
  await openScreen(page, "Shared domains");
  await rows(page, "Domains").getByRole("link").click();
  await expect(button(page, "Save settings")).toBeVisible();
  await expect(button(page, "Remove")).toBeHidden();
  await page.getByRole("link", { name: "All domains" }).click();
  await addDomain(page, "go.bücher.example");
  await expect(heading(page)).toHaveText("go.bücher.example");
  const id = page.url().split("/").at(-1);
  await setRecord(page, stack, "TXT");
  await button(page, "Check now").click();
  await expect(button(page, "Save settings")).toBeVisible();
  await page.getByRole("link", { name: "All domains" }).click();
  await expect(rows(page, "Domains").last()).toContainText("go.xn--bcher-kva.example");
  await checkScreen(page, "shared-domains");

  const owner = await api.owner();
  await page.context().clearCookies();
  await signIn(page, await api.teammate(owner, "MEMBER"), `/w/${owner.tenantId}/links`);
  await expect(field(page, "Domain")).toContainText("go.bücher.example/");
  await page.goto(`/w/${owner.tenantId}/domains/${id}`);
  await expect(page.getByText("The operator looks after it.")).toBeVisible();

  const remove = "mutation($id: ID!) { domainRemove(id: $id) { userErrors { message } } }";
  expect((await api.post(remove, { id }, stack.operatorKey)).data.domainRemove.userErrors).toEqual([]);
  await page.reload();
  await expect(heading(page)).toHaveText("Domain not found");
});

function selfSigned(host: string) {
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90 -keyout - -subj /O=Acme/CN=Acme";
  const args = [...request.split(" "), "-addext", `subjectAltName=DNS:${host}`];
  const [key = "", chain = ""] = execFileSync("openssl", args, { stdio: "pipe" })
    .toString()
    .split(/(?=-----BEGIN CERT)/);
  return { chain, key };
}

/** A BMP of random pixels, which no encoder can make small. The width must be a multiple of 4. */
function noise(width: number, height: number) {
  const header = Buffer.alloc(26);
  header.write("BM");
  header.writeUInt32LE(header.length + width * height * 3, 2);
  header.writeUInt32LE(header.length, 10);
  header.writeUInt32LE(12, 14);
  for (const [i, value] of [width, height, 1, 24].entries()) header.writeUInt16LE(value, 18 + 2 * i);
  return Buffer.concat([header, randomBytes(width * height * 3)]);
}
