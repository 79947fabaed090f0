import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test as base, expect, type Page } from "@playwright/test";
import type axe from "axe-core";
import { apiOf } from "./api";
import { type Stack, startStack } from "./stack";

type PerWorker = {
  /** More settings for `waypost up`. A file that sets them with `test.use` gets a stack of its own. */
  settings: Record<string, string>;
  stack: Stack;
  api: ReturnType<typeof apiOf>;
};

export const test = base.extend<object, PerWorker>({
  settings: [{}, { scope: "worker", option: true }],
  stack: [
    async ({ settings }, use) => {
      const stack = await startStack(settings);
      await use(stack);
      await stack.stop();
    },
    { scope: "worker", timeout: 180_000 },
  ],
  api: [({ stack }, use) => use(apiOf(stack)), { scope: "worker" }],
  baseURL: ({ stack }, use) => use(stack.apiUrl),

  // Every test also fails on an uncaught error, a breach of the content security policy or a request to another host.
  context: async ({ context, stack }, use) => {
    const faults: string[] = [];
    const ours = [stack.apiUrl, stack.shortUrl, stack.siteUrl, stack.providerUrl, stack.paystack.url].map(
      (url) => new URL(url).origin,
    );
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    context.on("request", (request) => {
      const { origin, protocol } = new URL(request.url());
      // The tests' made-up app is no host.
      if (!ours.includes(origin) && protocol !== "myshop:") faults.push(`A request to ${request.url()}`);
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

export { expect };

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const heading = (page: Page) => page.getByRole("heading", { level: 1 });
export const rows = (page: Page, list: string) =>
  page.getByRole("list", { name: list, exact: true }).getByRole("listitem");

/** Holds back the replies to an operation. It returns what lets them through. */
export async function holdReplies(page: Page, operation: string) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("/graphql", async (route) => {
    if (route.request().postDataJSON().operationName !== operation) return route.fallback();
    const response = await route.fetch();
    await released;
    await route.fulfill({ response });
  });
  return release;
}

/** Presses a button of the open dialog. */
export function confirm(page: Page, name: string) {
  return page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
}

export function openScreen(page: Page, name: string) {
  return page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
}

type Credentials = { email: string; password: string };

export async function submitSignIn(page: Page, { email, password }: Credentials) {
  await field(page, "Email").fill(email);
  await field(page, "Password").fill(password);
  await button(page, "Sign in").click();
}

/** Gives the browser a session, without the sign-in screen, and opens a path. */
export async function signIn(page: Page, { email, password }: Credentials, path = "/") {
  const query = "mutation($input: SignInInput!) { signIn(input: $input) { userErrors { message } } }";
  const reply = await page.request.post("/graphql", { data: { query, variables: { input: { email, password } } } });
  expect(await reply.json()).toEqual({ data: { signIn: { userErrors: [] } } });
  await page.goto(path);
  await expect(heading(page)).toBeVisible();
}

export async function signOut(page: Page, name: string) {
  await page.getByRole("banner").getByRole("button").filter({ hasText: name }).last().click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(heading(page)).toHaveText("Sign in to Waypost");
}

/**
 * Checks what is on screen with axe: light on a desktop, then dark on a phone, where it must not scroll sideways.
 * With SCREENSHOTS set to a folder, it also keeps a picture of each.
 */
export async function checkScreen(page: Page, name: string) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  const desktop = page.viewportSize() ?? { width: 1280, height: 720 };
  for (const [colorScheme, size] of [
    ["light", desktop],
    ["dark", { width: 375, height: 720 }],
  ] as const) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    await page.waitForFunction(() => document.getAnimations().every(({ playState }) => playState !== "running"));
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`,
        fullPage: true,
        caret: "initial",
      });

    const found = await violationsOn(page);
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
    expect
      .soft(await page.evaluate(() => document.documentElement.scrollWidth), `${name}'s width`)
      .toBeLessThanOrEqual(size.width);
  }
  await page.setViewportSize(desktop);
  await page.emulateMedia({ colorScheme: "light" });
}

const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** axe is large, so a page is given it only once. */
async function violationsOn(page: Page) {
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axeSource);
  return page.evaluate(async () => {
    // A frame holds a preview of a page that the node draws.
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({
      resultTypes: ["violations"],
      iframes: false,
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  });
}
