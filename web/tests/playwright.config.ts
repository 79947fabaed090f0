import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(path.delimiter);
// The headless shell comes first, since it has no windows to draw.
const chromium = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "Google Chrome"]
  .flatMap((name) => folders.map((folder) => path.join(folder, name)))
  .find((file) => existsSync(file));
if (!chromium) throw new Error("There is no Chromium on PATH. `make test-web` installs one.");

export default defineConfig({
  testMatch: process.env.PICTURES ? "*.pictures.ts" : "*.spec.ts",
  outputDir: "../test-results",
  // Each worker runs a stack of its own.
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Generous, so that a busy machine does not fail a test.
  timeout: 240_000,
  expect: { timeout: 45_000 },
  use: {
    actionTimeout: 45_000,
    locale: "en-GB",
    timezoneId: "Europe/Berlin",
    screenshot: "only-on-failure",
    // A headless browser's own agent is counted as a bot's.
    userAgent: "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
    contextOptions: { reducedMotion: "reduce" },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: chromium,
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
