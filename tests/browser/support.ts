// The built site on a server of the test's own, and the page as its user handles it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { launch } from "puppeteer-core";
import { onPath } from "../../playwright.config";

export { expect };

/** The tests run on the build of `make site` or, with `RELEASE` set, on that of `make dist`. */
export const SITE = process.env.RELEASE ? "dist" : "target/site";
const COMMAND_LINE = `target/${process.env.RELEASE ? "release" : "debug"}/graphloupe`;

/** The site must work under any path. */
export const PREFIX = "/some/folder/";
const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => server.close().closeAllConnections();
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

export const serveSite: RequestListener = (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname;
  try {
    const file = join(SITE, path.split(PREFIX)[1] || "index.html");
    const content = readFileSync(file);
    response.writeHead(200, { "content-type": MEDIA_TYPES[extname(file)] ?? "text/plain" }).end(content);
  } catch {
    response.writeHead(404).end();
  }
};

export const sample = (name: string) => readFileSync(join("samples", name), "utf8");

export const program = (name: string) => readFileSync(`tests/programs/${name}.gz`);

export const commandLine = (args: string[], input: string | Buffer) =>
  execFileSync(COMMAND_LINE, args, { input, stdio: "pipe" });

/** Playwright drives only its own build of Firefox, so Puppeteer drives the one that users have. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
  base.skip(!executablePath, "Firefox is not installed; FIREFOX can name it");
  base.slow();
  return launch({ browser: "firefox", executablePath, defaultViewport: { width: 1440, height: 900 } });
}

export class App {
  /** Origins besides the page's that the test expects requests to. */
  readonly allowedOrigins: string[] = [];
  readonly mishaps: string[] = [];

  constructor(
    readonly page: Page,
    readonly address: string,
  ) {
    page.on("pageerror", (error) => this.mishaps.push(error.message));
    page.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) this.mishaps.push(message.text());
    });
    page.context().on("request", (request) => {
      const { origin } = new URL(request.url());
      if (![new URL(address).origin, ...this.allowedOrigins].includes(origin)) this.mishaps.push(request.url());
    });
  }

  source = () => this.page.getByRole("textbox", { name: "Source" });
  problems = () => this.page.locator(".problem:visible");
  inspector = () => this.page.getByRole("complementary", { name: "Inspector" });
  heading = () => this.inspector().getByRole("heading", { level: 2 });
  crumbs = () => this.page.getByRole("navigation", { name: "Open graph" }).getByRole("button");
  status = () => this.page.locator("header .status");
  button = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true });
  orderRows = () => this.page.getByRole("listbox", { name: "Order" }).getByRole("option");
  section = (name: string) => this.inspector().getByRole("region", { name, exact: true });
  dialog = () => this.page.getByRole("dialog");
  canvas = () => this.page.getByRole("application", { name: "Drawing" });

  async reaches(state: "empty" | "ready" | "error") {
    await expect(this.page.locator("body")).toHaveAttribute("data-state", state);
  }

  /** A file is stored in the background, and a test can be quicker than that. */
  async reloadOnceStored() {
    const isStored = () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("graphloupe");
        opening.onsuccess = () => {
          const count = opening.result
            .transaction("drafts")
            .objectStore("drafts")
            .count(JSON.parse(history.state).draft);
          count.onsuccess = () => resolve(count.result > 0);
        };
      });
    await expect.poll(() => this.page.evaluate(isStored)).toBe(true);
    await this.page.reload();
  }

  async open(name: string, content: string | Buffer, state: "ready" | "error" = "ready") {
    await this.page.setInputFiles("input[type=file]", { name, mimeType: "", buffer: Buffer.from(content) });
    await expect(this.page).toHaveTitle(`${name} · graphloupe`);
    await this.reaches(state);
  }

  async paste(text: string) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.press("ControlOrMeta+V");
  }

  async clickInSource(text: string) {
    await this.source()
      .locator(".cm-line", { hasText: text })
      .first()
      .click({ position: { x: 30, y: 8 } });
  }

  async select(line: string, name: string) {
    await this.clickInSource(line);
    await expect(this.heading()).toHaveText(name);
  }

  async search(query: string, count: string) {
    await this.page.getByRole("combobox", { name: "Search" }).fill(query);
    await expect(this.page.getByRole("search").locator("output")).toHaveText(count);
  }

  /** Ends the last instruction of `MODULE` with a comment. */
  async typeComment(comment: string) {
    await this.select("ROOT total", "total");
    await this.page.keyboard.press("End");
    await this.page.keyboard.type(` // ${comment}`);
  }

  async copyLink() {
    await this.button("Share").click();
    await this.button("Copy link").click();
    await expect(this.page.getByRole("dialog")).toContainText("copied");
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async download(button: string) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return { name: download.suggestedFilename(), content: readFileSync(await download.path()) };
  }

  /** The whole source, of which the editor draws only a part. */
  async text() {
    await this.button("Export").click();
    const { content } = await this.download("The text as shown");
    await this.page.keyboard.press("Escape");
    return content.toString();
  }

  async labels() {
    const svg = (await this.download("SVG")).content.toString();
    return [...svg.matchAll(/>([^<]+)<\/text>/g)].map((match) => match[1]);
  }
}

/** Every test also fails on an uncaught error, a breach of the page's policy, or a request to another origin. */
export const test = base.extend<{ app: App; newProfile: (link: string) => Promise<App> }>({
  app: async ({ page }, use) => {
    const site = await serve(serveSite);
    const app = new App(page, site.origin + PREFIX);
    await page.goto(app.address);
    await expect(app.button("Open")).toBeVisible();
    await use(app);
    site.close();
    expect(app.mishaps).toEqual([]);
  },
  newProfile: async ({ app, browser }, use) => {
    const visitors: App[] = [];
    await use(async (link) => {
      const visitor = new App(await (await browser.newContext()).newPage(), app.address);
      visitors.push(visitor);
      await visitor.page.goto(link);
      return visitor;
    });
    expect(visitors.flatMap((visitor) => visitor.mishaps)).toEqual([]);
    await Promise.all(visitors.map((visitor) => visitor.page.context().close()));
  },
});
