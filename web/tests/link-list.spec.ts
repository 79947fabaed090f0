import type { Page } from "@playwright/test";
import {
  button,
  checkScreen,
  confirm,
  expect,
  field,
  heading,
  holdReplies,
  rows,
  signIn,
  test,
} from "./support/fixture";

const rowsInView = (page: Page) =>
  rows(page, "Links").evaluateAll(
    (all) => all.filter((row) => row.getBoundingClientRect().bottom <= innerHeight).length,
  );

test("the list is dense, counts its links, and changes all that match", async ({ page, api, stack }) => {
  const owner = await api.owner();
  await api.post(
    "mutation($id: ID!) { tenantTrustSet(tenantId: $id, trusted: true) { userErrors { code } } }",
    { id: owner.tenantId },
    stack.operatorKey,
  );
  const make = (title: string, length: number) =>
    api.post(
      "mutation($inputs: [LinkCreateInput!]!) { linksCreate(inputs: $inputs) { userErrors { code } } }",
      { inputs: Array.from({ length }, () => ({ url: `${stack.siteUrl}/spring/offers`, title, tags: ["print"] })) },
      owner.token,
    );
  await make("Poster", 60);
  await make("Poster", 60);
  await make("Flyer", 2);
  const stopped = async () =>
    (await api.post("{ links(filter: { state: DEACTIVATED }) { totalCount } }", {}, owner.token)).data.links.totalCount;
  await page.setViewportSize({ width: 375, height: 667 });
  await signIn(page, owner);
  await expect(page.getByText("122 links", { exact: true })).toBeVisible();
  expect(await rowsInView(page)).toBeGreaterThanOrEqual(4);
  await page.setViewportSize({ width: 1440, height: 900 });
  await expect.poll(() => rowsInView(page)).toBeGreaterThanOrEqual(12);
  await checkScreen(page, "links-dense");

  const release = await holdReplies(page, "Links");
  await field(page, "Search links").fill("poster");
  await expect(field(page, "Select all")).toBeDisabled();
  release();
  await field(page, "Select all").check();
  await expect(page.getByText("120 links · 120 selected")).toBeVisible();
  await rows(page, "Links").first().getByRole("checkbox").uncheck();
  await expect(page.getByText("120 links · 119 selected")).toBeVisible();
  await rows(page, "Links").last().scrollIntoViewIfNeeded();
  await expect(button(page, "Deactivate")).toBeInViewport();
  await button(page, "Deactivate").click();
  await confirm(page, "Deactivate");
  await expect(page.getByText("Deactivated 119 links", { exact: true })).toBeVisible();
  expect(await stopped()).toBe(119);
  await expect(rows(page, "Links").last()).toContainText("Deactivated");

  await rows(page, "Links").first().getByRole("checkbox").check();
  await field(page, "Search links").fill("flyer");
  await expect(rows(page, "Links")).toHaveCount(2);
  await field(page, "Select all").click();
  await expect(page.getByText("2 links · 3 selected · 1 of those not shown")).toBeVisible();
  await page.setViewportSize({ width: 375, height: 667 });
  await button(page, "Untag").click();
  await page.getByRole("group", { name: "Suggestions" }).getByRole("button", { name: "print" }).click();
  await checkScreen(page, "links-untag");
  await confirm(page, "Apply");
  await expect(page.getByText("Untagged 3 links")).toBeVisible();
});

test("a row's menu edits and duplicates, and a change reads again only what it touched", async ({
  page,
  api,
  stack,
}) => {
  const owner = await api.owner();
  await page.clock.install();
  await api.link(owner, { alias: "the-original", title: "Menu", tags: ["print"], utm: { source: "table" } });
  await signIn(page, owner);
  async function choose(name: string) {
    await page.getByRole("button", { name: /^More for .*the-original/ }).click();
    await page.getByRole("menuitem", { name }).click();
  }
  await choose("Duplicate");
  await page.getByRole("dialog").getByLabel("Alias").fill("the-copy");
  await checkScreen(page, "links-duplicate");
  await confirm(page, "Shorten");
  await expect(page.getByText("Your link is ready")).toBeVisible();
  await confirm(page, "Close");
  await expect(rows(page, "Links")).toHaveText([/the-copy.*Menu.*print/, /the-original/]);
  const visit = await fetch(`${stack.shortUrl}/the-copy`, { redirect: "manual" });
  expect(visit.headers.get("location")).toBe(`${stack.siteUrl}?utm_source=table`);

  await choose("Edit");
  await expect(field(page, "Destination URL")).toBeFocused();
  await expect(page.getByRole("img", { name: "The link’s code" })).toBeInViewport();
  await expect(page.getByText("No clicks in this range")).toBeVisible();
  await field(page, "Title").fill("Lunch menu");
  // With the clock stopped, nothing is asked for by a timer.
  await page.clock.pauseAt(Date.now() + 1000);
  await page.waitForLoadState("networkidle");
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.postDataJSON()?.operationName));
  await button(page, "Save changes").click();
  await expect.poll(() => asked).toContain("OneLink");
  for (const untouched of ["Viewer", "Workspace", "LinkDomains", "LinkStats"]) expect(asked).not.toContain(untouched);
});

test("Ctrl-K goes to a link, a screen and a workspace", async ({ page, api }) => {
  const owner = await api.owner();
  await api.link(owner, { alias: "by-palette", title: "Harvest poster" });
  await api.mutate("tenantCreate", "TenantNameInput", { name: "Second shop" }, owner.token);
  await signIn(page, owner, `/w/${owner.tenantId}/links`);
  for (const [typed, found, title] of [
    ["harvest", /by-palette/, /by-palette/],
    ["audit", "Audit log", "Audit log"],
    ["second", "Second shop", "Links"],
  ] as const) {
    await page.keyboard.press("Control+k");
    await page.getByRole("textbox", { name: "Go to" }).fill(typed);
    await expect(page.getByRole("dialog").getByRole("button", { name: found })).toBeVisible();
    if (typed === "harvest") await checkScreen(page, "palette");
    await page.keyboard.press("Enter");
    await expect(heading(page)).toHaveText(title);
    await expect(page.getByRole("dialog")).toBeHidden();
  }
  await expect(page).not.toHaveURL(new RegExp(owner.tenantId));
});
