import { readFile } from "node:fs/promises";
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

const status = async (shortUrl: string) => (await fetch(shortUrl, { redirect: "manual" })).status;

test("a stranger's report is claimed and blocked, and the owner appeals", async ({ page, context, api }) => {
  const [owner, analyst] = await Promise.all([api.owner(), api.analyst()]);
  const { id, shortUrl } = await api.link(owner, { url: "https://prizes.example.test/win" });
  await page.goto(`/report?${new URLSearchParams({ link: shortUrl })}`);
  await field(page, "Details").fill("It came by text message.");
  await checkScreen(page, "report");
  const proved = page.waitForRequest((request) => "waypost-challenge" in request.headers());
  await button(page, "Send report").click();
  await proved;
  await expect(heading(page)).toHaveText("Thank you for your report");

  await signIn(page, analyst, "/review");
  await field(page, "Source").selectOption("Report");
  await expect(rows(page, "Cases")).toHaveText([/1 report/]);
  await checkScreen(page, "queue");
  await rows(page, "Cases").getByRole("link").click();
  await expect(rows(page, "Findings")).toContainText(["It came by text message."]);
  await page.keyboard.press("c");
  await expect(button(page, "Release")).toBeVisible();
  await page.keyboard.press("b");
  await field(page, "Reason").selectOption("Spam");
  await confirm(page, "Block");
  await expect(heading(page)).toHaveText("Queue");
  await expect.poll(() => status(shortUrl)).toBe(403);
  await field(page, "State").selectOption("Closed");
  await expect(rows(page, "Cases")).toHaveText([/by Yaw Darko.*Blocked/]);

  await context.clearCookies();
  await signIn(page, owner, `/w/${owner.tenantId}/links/${id}`);
  await expect(page.getByRole("alert")).toContainText("blocked for spam");
  await button(page, "Appeal").click();
  await field(page, "Why is this a mistake?").fill("They all subscribed.");
  await confirm(page, "Send appeal");
  await expect(page.getByRole("alert")).toContainText("An appeal is waiting");
});

test("an analyst blocks a wave, undoes it, lists its host and exports the evidence", async ({ page, api }) => {
  const [owner, analyst] = await Promise.all([api.owner(), api.analyst()]);
  const { shortUrl } = await api.link(owner, { url: "https://a.parcel-fee.example.test/pay" });
  await api.link(owner, { url: "https://b.parcel-fee.example.test/pay" });
  await signIn(page, analyst, "/review/waves");
  await field(page, "Destination").fill("parcel-fee.example.test");
  await button(page, "Search").click();
  await expect(rows(page, "Matches")).toHaveCount(2);
  await checkScreen(page, "waves");
  await button(page, "Block 2 links").click();
  await confirm(page, "Block");
  await expect.poll(() => status(shortUrl)).toBe(403);
  await expect(rows(page, "Waves")).toContainText(/2 links.*Blocked/);
  await button(page, "Undo").click();
  await confirm(page, "Undo");
  await expect(rows(page, "Waves")).toContainText("Undone");
  await expect.poll(() => status(shortUrl)).toBe(302);

  await openScreen(page, "Lists and feeds");
  await page.getByRole("region", { name: "Block list" }).getByRole("button", { name: "Add" }).click();
  await field(page, "Host or URL").fill("a.parcel-fee.example.test");
  await confirm(page, "Add and block");
  await expect(rows(page, "Block list")).toHaveText([/parcel-fee/]);
  await checkScreen(page, "lists");
  await expect.poll(() => status(shortUrl)).toBe(403);

  await openScreen(page, "Evidence");
  await field(page, "Search evidence").fill(new URL(shortUrl).pathname.slice(1));
  await expect(rows(page, "Evidence")).toHaveText([/Blocked$/, /Reinstated$/, /Blocked$/]);
  await checkScreen(page, "evidence");
  const saved = page.waitForEvent("download");
  await button(page, "Export all as CSV").click();
  expect(await readFile(await (await saved).path(), "utf8")).toContain("parcel-fee");
});

test("a new workspace is paused, asks for more, and once trusted makes a private link", async ({
  page,
  context,
  api,
  stack,
}) => {
  const owner = await api.owner("Abena Owusu");
  const pause = (paused: boolean) =>
    api.post(`mutation { untrustedPause(paused: ${paused}) { userErrors { code } } }`, {}, stack.operatorKey);
  await pause(true);
  try {
    await signIn(page, owner);
    await expect(page.getByText("is paused for workspaces")).toBeVisible();
  } finally {
    await pause(false);
  }
  await expect(page.getByText(/0 of \d+ links today/)).toBeVisible();
  await button(page, "Options").click();
  await expect(field(page, "Private")).toBeHidden();
  await button(page, "Ask for more").click();
  await field(page, "What are your links for?").fill("Tickets for our theatre.");
  await confirm(page, "Send request");
  await expect(page.getByText("Request sent")).toBeVisible();

  await context.clearCookies();
  await signIn(page, stack, "/review/cases?source=REQUEST");
  await rows(page, "Cases").getByRole("link").click();
  await button(page, "Trust tenant").click();
  await confirm(page, "Trust tenant");
  await expect(heading(page)).toHaveText("Queue");

  await context.clearCookies();
  await signIn(page, owner);
  await button(page, "Options").click();
  await field(page, "Private").check();
  await field(page, "Destination URL").fill(stack.siteUrl);
  await button(page, "Shorten").click();
  await rows(page, "Links").getByRole("link").click();
  await expect(page.getByRole("region", { name: "Details" }).getByLabel("Private")).toBeChecked();
});

test("a wave that is under way shows how far it has come", async ({ page, api }) => {
  const wave = {
    id: "wave_1",
    at: new Date().toISOString(),
    description: "Links to fee[.]example",
    reason: "PHISHING",
  };
  let progress = { state: "BLOCKING", count: 7000, total: 27_001, remaining: 20_001 };
  await page.route("/graphql", (route) =>
    route.request().postData()?.includes("query Waves")
      ? route.fulfill({ json: { data: { untrustedPaused: false, waves: [{ ...wave, ...progress, reviewer: null }] } } })
      : route.fallback(),
  );
  await signIn(page, await api.analyst(), "/review/waves");
  await expect(rows(page, "Waves")).toContainText(/7,000 of 27,001 links done.*Blocking/);
  await checkScreen(page, "wave-under-way");
  progress = { state: "BLOCKED", count: 27_001, total: 27_001, remaining: 0 };
  await expect(rows(page, "Waves")).toContainText(/27,001 links.*Blocked/);
  await expect(page.getByRole("progressbar")).toBeHidden();
});

test("an undo says what it left, and a suspension is found and lifted", async ({ page, api, stack }) => {
  const [owner, analyst] = await Promise.all([api.owner("Kweku Badu"), api.analyst()]);
  const host = "toll-fee.example.test";
  const { shortUrl } = await api.link(owner, { url: `https://${host}/pay` });
  await api.mutate(
    "waveBlock",
    "WaveBlockInput",
    { filter: { destination: host }, expectedCount: 1, reason: "SPAM" },
    stack.operatorKey,
  );
  await api.mutate("linkBlock", "LinkBlockInput", { shortUrl, reason: "LEGAL" }, stack.operatorKey);
  await api.mutate("tenantSuspend", "TenantModerationInput", { tenantId: owner.tenantId }, stack.operatorKey);
  await signIn(page, analyst, "/review/waves");
  const wave = rows(page, "Waves").filter({ hasText: "toll-fee" });
  await wave.getByRole("button", { name: "Undo" }).click();
  await confirm(page, "Undo");
  await expect(wave).toContainText(/0 reinstated, and 1 left blocked.*Not undone.*Undo again/);
  await checkScreen(page, "wave-not-undone");

  await openScreen(page, "Queue");
  async function reinstate() {
    await button(page, "Reinstate a link").click();
    await field(page, "Short link").fill(shortUrl);
    await confirm(page, "Reinstate");
  }
  await reinstate();
  await expect(page.getByText(/block is lifted\. The workspace was suspended already/)).toBeVisible();
  await reinstate();
  await expect(field(page, "Short link")).toHaveAccessibleDescription(/its workspace is suspended/);
  await confirm(page, "Cancel");

  await page.goto(shortUrl);
  await page.getByRole("link", { name: "Report a harmful link" }).click();
  await expect(field(page, "Short link")).toHaveValue(shortUrl);

  await page.goto("/review/evidence");
  await field(page, "Search evidence").fill("kweku");
  await expect(rows(page, "Evidence").filter({ hasText: "Lift suspension" })).toHaveText([/^Kweku’s workspace/]);
  await button(page, "Lift suspension").click();
  await confirm(page, "Lift suspension");
  await expect.poll(() => status(shortUrl)).toBe(302);
});
