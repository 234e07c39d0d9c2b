import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
export const onPath = (program: string): string | undefined =>
  folders.map((folder) => join(folder, program)).find(existsSync);

export default defineConfig({
  testDir: "tests/browser",
  // Only a release build comes with an archive.
  testIgnore: process.env.RELEASE ? [] : "package.spec.ts",
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 20_000 },
  use: {
    actionTimeout: 20_000,
    // A test cannot intercept what a service worker answers, so only its own tests allow it.
    serviceWorkers: "block",
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    // With neither, Playwright's own Chromium is used.
    launchOptions: { executablePath: process.env.CHROMIUM ?? onPath("chromium") },
  },
});
