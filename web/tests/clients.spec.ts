import { spawnSync } from "node:child_process";
import http from "node:http";
import https from "node:https";
import { createRequire } from "node:module";
import net from "node:net";
import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";
import { BitlyClient } from "bitly";
import { expect, heading, openScreen, signIn, test } from "./support/fixture";
import { binary, type Stack } from "./support/stack";

const require = createRequire(import.meta.url);

/** Two of the clients cannot name a port. This changes where their socket goes, and nothing that they send. */
function plugInto(stack: Stack, agent: http.Agent) {
  return Object.assign(agent, { createConnection: () => net.connect(Number(new URL(stack.apiUrl).port), "127.0.0.1") });
}

async function visit(shortUrl: string) {
  const headers = { "User-Agent": test.info().project.use.userAgent ?? "", "Accept-Language": "en" };
  return (await fetch(shortUrl, { redirect: "manual", headers })).headers.get("Location");
}

test("Shlink's SDK creates, lists, edits, counts and deletes", async ({ stack }) => {
  const shlink = new ShlinkApiClient(new FetchHttpClient(), { baseUrl: stack.apiUrl, apiKey: stack.apiKey });
  const longUrl = "https://shop.example/shlink";
  const made = await shlink.createShortUrl({ longUrl, customSlug: "from-shlink", tags: ["sdk"], maxVisits: 9 });
  expect(await visit(made.shortUrl)).toBe(longUrl);
  const listed = await shlink.listShortUrls({ tags: ["sdk"], orderBy: { field: "dateCreated", dir: "ASC" } });
  expect(listed).toMatchObject({ data: [{ shortCode: "from-shlink" }], pagination: { totalItems: 1 } });
  await shlink.updateShortUrl(made, { title: "Edited", maxVisits: null });
  expect(await shlink.getShortUrl(made)).toMatchObject({ longUrl, title: "Edited", meta: { maxVisits: null } });
  await expect.poll(async () => (await shlink.getShortUrlVisits(made)).data).toMatchObject([{ potentialBot: false }]);
  await expect(shlink.createShortUrl({ longUrl, crawlable: true })).rejects.toMatchObject({
    invalidElements: ["crawlable"],
  });
  await shlink.deleteShortUrl(made);
  await expect(shlink.getShortUrl(made)).rejects.toMatchObject({
    type: "https://shlink.io/api/error/short-url-not-found",
  });
});

test("the bitly package shortens, expands and counts", async ({ stack }) => {
  const axios = createRequire(require.resolve("bitly"))("axios");
  Object.assign(axios.defaults, { proxy: false, httpsAgent: plugInto(stack, new https.Agent()) });
  const bitly = new BitlyClient(stack.apiKey, { apiUrl: "localhost" });
  const longUrl = "https://shop.example/bitly";
  const { id, link } = await bitly.shorten(longUrl);
  expect(await visit(link)).toBe(longUrl);
  expect(await bitly.expand(link)).toMatchObject({ id, long_url: longUrl });
  await bitly.bitlyRequest(`bitlinks/${id}`, { title: "Edited" }, "PATCH");
  expect(await bitly.info(id)).toMatchObject({ link, title: "Edited" });
  await expect.poll(() => bitly.clicks(id)).toMatchObject({ unit: "day", link_clicks: [{ clicks: 1 }] });
  expect(await bitly.referrers(id)).toMatchObject({ metrics: [{ value: "direct", clicks: 1 }] });
  await expect(bitly.expand("unknown")).rejects.toMatchObject({ message: "NOT_FOUND" });
});

test("the yourls package shortens, expands and counts", async ({ stack }) => {
  const Yourls = require("yourls");
  const yourls = new Yourls("http://localhost", stack.apiKey);
  const call = (method: string, ...args: unknown[]) =>
    new Promise((resolve, reject) => {
      const usual = http.globalAgent;
      http.globalAgent = plugInto(stack, new http.Agent());
      yourls[method](...args, (error: unknown, result: unknown) => (error ? reject(error) : resolve(result)));
      http.globalAgent = usual;
    });
  const [longurl, shorturl] = ["https://shop.example/yourls", `${stack.shortUrl}/from-yourls`];
  expect(await call("shorten", longurl)).toMatchObject({ status: "success", url: { url: longurl } });
  expect(await call("vanity", longurl, "from-yourls")).toMatchObject({ shorturl, statusCode: "200" });
  expect(await call("vanity", longurl, "from-yourls")).toMatchObject({ status: "fail", code: "error:keyword" });
  expect(await visit(shorturl)).toBe(longurl);
  expect(await call("expand", shorturl)).toMatchObject({ keyword: "from-yourls", longurl });
  expect(await call("stats", 1, "last")).toMatchObject({ links: { link_1: { shorturl } } });
  await expect.poll(() => call("urlstats", "from-yourls")).toMatchObject({ link: { clicks: 1 } });
  expect(await call("dbstats")).toHaveProperty("db-stats.total_clicks");
});

test("waypost links creates, lists and counts", ({ stack }) => {
  const env = { WAYPOST_API_URL: stack.apiUrl, WAYPOST_API_KEY: stack.apiKey };
  const links = (...args: string[]) => spawnSync(binary, ["links", ...args], { env, encoding: "utf8" });
  const shortUrl = `${stack.shortUrl}/from-shell`;
  const create = ["create", "shop.example/shell", "--alias=from-shell", "--tag=shell"];
  expect(links(...create, "--expires-at=2999-01-01T00:00:00Z")).toMatchObject({ status: 0, stdout: `${shortUrl}\n` });
  expect(links(...create)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("ALIAS_TAKEN") });
  expect(JSON.parse(links("list", "--tag=shell", "--json").stdout)).toMatchObject([
    { shortUrl, expiresAt: "2999-01-01T00:00:00Z" },
  ]);
  expect(links("stats", shortUrl).stdout).toMatch(/^Clicks +0$/m);
  expect(links("stats", "no-such-code")).toMatchObject({ status: 1, stderr: expect.stringContaining("NOT_FOUND") });
});

test("the API keys screen leads to the REST reference", async ({ page, stack }) => {
  await signIn(page, stack);
  await openScreen(page, "API keys");
  await expect(page.getByRole("link", { name: "the REST reference" })).toHaveAttribute("href", "/v1/docs");
  await page.goto("/v1/docs");
  await expect(heading(page)).toHaveText("Waypost REST API");
  await page.setViewportSize({ width: 375, height: 720 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  await page.getByRole("link", { name: "NewLink", exact: true }).first().click();
  await expect(page.getByRole("heading", { name: "NewLink", exact: true })).toBeInViewport();
});
