import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "./support/fixture";
import { binary } from "./support/stack";

const root = path.resolve(import.meta.dirname, "../..");
test.use({ settings: { WAYPOST_OUTBOUND_ALLOW: "127.0.0.0/8" } });

let outside = "";
const run = async (command: string, args: string[], env = {}) =>
  (await promisify(execFile)(command, args, { cwd: outside, env: { ...process.env, ...env } })).stdout.trim();

test.beforeAll(async () => {
  outside = mkdtempSync(path.join(tmpdir(), "clients-"));
  await run("make", ["-C", root, "clients", `DIST=${outside}`]);
});
test.afterAll(() => rmSync(outside, { recursive: true }));

/** Stands before the API, and loses the answer to the first creation. It is also a webhook, which repeats its headers. */
async function unreliable(apiUrl: string) {
  let lost = false;
  let signed = {};
  const server = http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await buffer(request);
    if (url === "/hook") {
      if (method === "POST")
        signed = Object.fromEntries(Object.entries(headers).filter(([name]) => /^webhook/.test(name)));
      return response.writeHead(200, signed).end();
    }
    http
      .request(apiUrl + url, { method, headers }, (answer) => {
        if (lost || method !== "POST") return answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
        lost = true;
        answer.resume();
        response.writeHead(502).end();
      })
      .end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const programs = {
  async TypeScript(args: string[]) {
    copyFileSync(path.join(import.meta.dirname, "sdk/main.mts.txt"), path.join(outside, "main.mts"));
    writeFileSync(path.join(outside, "package.json"), "{}");
    await run("npm", ["install", "--offline", "--no-audit", "./waypost-client-1.0.0.tgz"]);
    const tsc = path.join(root, "clients/typescript/node_modules/.bin/tsc");
    await run(tsc, ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023", "main.mts"]);
    return run(process.execPath, ["main.mjs", ...args]);
  },
  async Go(args: string[]) {
    copyFileSync(path.join(import.meta.dirname, "sdk/main.go.txt"), path.join(outside, "main.go"));
    await run("tar", ["-xzf", "waypost-client-go.tar.gz"]);
    await run("go", ["mod", "init", "example"]);
    await run("go", ["mod", "edit", "-require=waypost/client@v0.0.0", "-replace=waypost/client=./go"]);
    copyFileSync(path.join(outside, "go/go.sum"), path.join(outside, "go.sum"));
    return run("go", ["run", "-mod=mod", "-trimpath", ".", ...args], { GOPROXY: "off", CGO_ENABLED: "0" });
  },
};

for (const [language, program] of Object.entries(programs))
  test(`the packed ${language} client retries without paying twice, pages and checks webhooks`, async ({
    stack,
    api,
  }) => {
    const { tenantId, apiKey } = await api.provision();
    await api.credit(tenantId, 100);
    expect(await program([await unreliable(stack.apiUrl), apiKey])).toBe("3 3 NOT_FOUND webhook.test true");
    const { data } = await api.post("{ tenant { wallet { balance { amount } } } }", {}, apiKey);
    expect(data.tenant.wallet.balance.amount).toBe(85);
  });

test("the command line edits, stops, draws, exports and follows", async ({ stack, api }) => {
  const { tenantId, apiKey } = await api.provision();
  await api.credit(tenantId, 100);
  const env = { WAYPOST_API_URL: stack.apiUrl, WAYPOST_API_KEY: apiKey };
  const waypost = (...args: string[]) => run(binary, args, env);
  let followed = "";
  const follow = ["events", "--follow", "--cursor-file", "cursor", "--type", "link.clicked"];
  const follower = execFile(binary, follow, { cwd: outside, env });
  follower.stdout?.on("data", (text) => {
    followed += text;
  });
  try {
    const shortUrl = await waypost(
      "links",
      "create",
      stack.siteUrl,
      "--external-id",
      "m1",
      "--metadata",
      '{"n":1}',
      "--title",
      "Old",
    );
    const edited = await waypost("links", "edit", shortUrl, "--tag", "sms", "--clear", "title", "--json");
    expect(JSON.parse(edited)).toMatchObject({ title: null, tags: ["sms"], metadata: { n: 1 } });
    const headers = { "User-Agent": test.info().project.use.userAgent ?? "", "Accept-Language": "en" };
    const status = async () => (await fetch(shortUrl, { redirect: "manual", headers })).status;
    expect(await status()).toBe(302);
    await expect.poll(() => followed).toContain('"externalId":"m1"');

    await waypost("export", "clicks", "--out", "clicks.parquet");
    const file = new Uint8Array(readFileSync(path.join(outside, "clicks.parquet"))).buffer;
    const { id, timestamp } = JSON.parse(followed);
    expect(await parquetReadObjects({ file })).toMatchObject([
      { id, externalId: "m1", at: new Date(timestamp), utmSource: "" },
    ]);
    await waypost("links", "qr", shortUrl, "--out", "one.svg");
    expect(readFileSync(path.join(outside, "one.svg"), "utf8")).toContain("<svg");
    await waypost("links", "deactivate", shortUrl);
    await expect.poll(status).toBe(410);
    await waypost("links", "delete", shortUrl);
    await expect.poll(status).toBe(404);
    await expect(waypost("links", "delete", shortUrl)).rejects.toThrow("NOT_FOUND");
  } finally {
    follower.kill();
  }
  expect(await waypost("events", "--cursor-file", "cursor", "--type", "link.clicked")).toBe("");
  const complete = 'eval "$(waypost completion bash)"; complete -p waypost; COMP_LINE="waypost links dea" waypost';
  expect(await run("bash", ["-c", complete], { PATH: `${path.dirname(binary)}:${process.env.PATH}` })).toMatch(
    /-C 'waypost' waypost\ndeactivate$/,
  );
});
