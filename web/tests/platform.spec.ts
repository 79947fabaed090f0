import { auditServer } from "graphql-http";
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

test.use({ settings: { WAYPOST_TRUSTED_PROXIES: "none" } });

test("an operator appoints staff and watches the system", async ({ page, api, stack }) => {
  await api.mutate("signUp", "EmailInput", { email: refusedAddress });
  const { email } = await api.owner();
  await signIn(page, stack);
  await openScreen(page, "Staff");
  await button(page, "Appoint").click();
  await field(page, "Email").fill(email);
  await confirm(page, "Appoint");
  await expect(rows(page, "Staff").filter({ hasText: email })).toContainText("Analyst");
  await expect(page.getByRole("dialog")).toBeHidden();
  await checkScreen(page, "staff");
  await button(page, "Remove").click();
  await confirm(page, "Remove");
  await expect(rows(page, "Staff")).toHaveCount(1);

  await openScreen(page, "System");
  await expect(heading(page)).toHaveText("System");
  await expect(rows(page, "Probes").first().or(page.getByText("No probes yet"))).toBeVisible();
  await expect(rows(page, "Regions")).toContainText("behind");
  await expect(rows(page, "Nodes")).toContainText("Reporting");
  await expect(page.getByRole("table", { name: "Queues" })).toContainText("mail");
  const proxies = page.getByRole("list", { name: "Untrusted proxies" });
  await expect(proxies).toBeHidden();
  await page.request.get(new URL("/v1/links", page.url()).href, { headers: { "X-Forwarded-For": "192.0.2.1" } });
  const job = rows(page, "Failed jobs").filter({ hasText: "RCPT" });
  const shows = (text: RegExp) =>
    expect(async () => {
      await page.reload();
      await expect(job).toContainText(text, { timeout: 1500 });
    }).toPass({ intervals: [0] });
  await shows(/Attempt \d+ of 12/);
  await expect(proxies).toContainText("reached the API");
  await checkScreen(page, "system");
  // The job also retries by itself, and cannot be retried by hand just then.
  let attempts = 0;
  await expect(async () => {
    await shows(/Attempt \d+ of 12/);
    attempts = Number((await job.innerText()).match(/Attempt (\d+)/)?.[1]);
    await job.getByRole("button", { name: "Retry now" }).click({ timeout: 3000 });
    await expect(page.getByText("The job will run again now.")).toBeVisible({ timeout: 3000 });
  }).toPass({ intervals: [0] });
  await shows(new RegExp(`Attempt (?!${attempts} )`));
});

test("an unknown address says so", async ({ page }) => {
  await page.goto("/no/such/page");
  await expect(heading(page)).toHaveText("Page not found");
  await checkScreen(page, "not-found");
});

test("GraphiQL reads the schema and runs a query as the signed-in person", async ({ page, api }) => {
  const owner = await api.owner();
  const { shortUrl } = await api.link(owner);
  await signIn(page, owner);
  await page.goto("/graphiql");
  // The editors load after the button, which does nothing until both are there.
  await expect(page.getByRole("region", { name: "Query Editor" })).toContainText("shortUrl");
  await expect(page.getByRole("region", { name: "Result Window" }).locator(".CodeMirror")).toBeAttached();
  await page.getByRole("button", { name: "Execute query" }).click();
  await expect(page.getByRole("region", { name: "Result Window" })).toContainText(shortUrl);
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await expect(page.getByRole("link", { name: "Mutation", exact: true })).toBeVisible();
});

test("the API passes the graphql-http audit", async ({ stack }) => {
  const results = await auditServer({ url: `${stack.apiUrl}/graphql` });
  expect(results.length).toBeGreaterThan(50);
  expect(results.flatMap((result) => (result.status === "ok" ? [] : `${result.name}: ${result.reason}`))).toEqual([]);
});
