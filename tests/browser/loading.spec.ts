import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { MODULE } from "./graphs";
import { App, commandLine, expect, PREFIX, program, SITE, sample, serve, serveSite, test } from "./support";

function linkTo(app: App, file: string | Buffer, flags: readonly string[] = []): string {
  try {
    return commandLine(["link", "-", "--base", app.address, ...flags], file)
      .toString()
      .trim();
  } catch (error) {
    // A broken graph gets its link too, with this status.
    if (error.status !== 1) throw error;
    return error.stdout.toString().trim();
  }
}

/** The files that a stranger needs for the picture. All others are refused, so that none is counted by chance. */
async function firstVisit(page: Page, app: App, link: string, parts: readonly string[]) {
  const needed = ["main.css", "icon.svg", "start_page.js", "page_bg.wasm", "start_worker.js", "worker_bg.wasm"];
  const allowed = [...needed, ...parts.map((part) => `${part}.wasm`)];
  const fetched = new Set(["index.html"]);
  await page.goto("about:blank");
  await page.context().unrouteAll();
  await page.context().route("**/app-*/*", (route) => {
    const path = route.request().url().slice(app.address.length);
    if (!allowed.includes(path.split("/")[1])) return route.abort();
    fetched.add(path);
    return route.continue();
  });
  await page.goto(link);
  await app.reaches("ready");
  return [...fetched].reduce((sum, path) => sum + gzipSync(readFileSync(`${SITE}/${path}`), { level: 9 }).length, 0);
}

// Gzipped bytes of a release build. Raise one only for something that the first picture needs.
for (const [name, files, parts, budget, flags] of [
  ["HLO", [program("step.hlo"), program("sharded_badly.hlo"), sample("broken.hlo")], ["hlo"], 1_000_000, []],
  ["StableHLO", [program("remat.mlir"), sample("layers.mlir")], ["stablehlo"], 1_000_000, []],
  ["a GraphDef", [sample("convnet.json"), sample("broken.json"), program("keras.pb")], ["tensorflow"], 1_100_000, []],
  ["HLO with a selection", [MODULE], ["hlo", "inspecting"], 1_170_000, ["--select", "total"]],
] as const) {
  test(`${name} is drawn without the editor and the other parts, within its budget`, async ({ app, page }) => {
    test.skip(!process.env.RELEASE, "what is inlined, and so where the parts begin, differs in other builds");
    for (const file of files) {
      expect(await firstVisit(page, app, linkTo(app, file, flags), parts)).toBeLessThan(budget);
    }
  });
}

test("a click that needs the rest of the page before it has arrived waits for it", async ({ app, page }) => {
  await page.goto("about:blank");
  await page.route("**/page_rest.wasm", (route) =>
    route.request().resourceType() === "fetch" ? route.abort() : route.continue(),
  );
  await page.goto(linkTo(app, MODULE));
  await expect(page.getByRole("alert")).toContainText("A part of the page could not be loaded");
  await app.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("characters");
  await page.keyboard.press("Escape");
  await page.unrouteAll();
  await app.button("Try again").click();
  await expect(app.source()).toContainText("HloModule demo");
});

test("if that fails too, the page says so and starts again with the same graph", async ({ app, page }) => {
  await page.goto("about:blank");
  await page.route("**/page_rest.wasm", (route) => route.abort());
  await page.goto(linkTo(app, MODULE));
  await expect(page.getByRole("alert")).toBeVisible();
  await page.evaluate(() => document.querySelector<HTMLElement>("header .primary")?.click());
  await expect.poll(() => app.mishaps.length).toBeGreaterThan(0);
  await page.unrouteAll();
  await app.button("Try again").click();
  await expect(app.source()).toContainText("HloModule demo");
  app.mishaps.length = 0;
});

test("the start page says if its rest cannot be fetched, and starts once it can", async ({ app, page }) => {
  await page.route("**/page_rest.wasm", (route) => route.abort());
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("A part of the page could not be loaded");
  await page.unrouteAll();
  await app.button("Try again").click();
  await expect(app.button("Choose a file")).toBeVisible();
});

test("a part that cannot be fetched is said to be, and the work goes on once it can", async ({ app, page }) => {
  await page.context().route("**/plain.wasm", (route) => route.abort());
  await page.setInputFiles("input[type=file]", { name: "a", mimeType: "", buffer: Buffer.from('{"nodes": ["a"]}') });
  await expect(page.getByRole("alert")).toContainText("could not be loaded, and is being tried again");
  await page.context().unrouteAll();
  await expect(app.status()).toHaveText("Graph JSON · 1 node · no errors");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("without the editor a link is drawn, and the editor can be fetched again", async ({ app, page }) => {
  await page.goto("about:blank");
  await page.route("**/editor.js", (route) => route.abort());
  await page.goto(linkTo(app, MODULE));
  await expect(page.getByRole("alert")).toContainText("The editor could not be loaded");
  await app.search("total", "1 found");
  await app.open("other.hlo", MODULE.replace("demo", "other"));
  await page.unrouteAll();
  await app.button("Try again").click();
  await expect(app.source()).toContainText("HloModule other");
  await expect(app.source()).not.toContainText("demo");
  await app.typeComment("works");
  await expect(app.source()).toContainText("// works");
});

test.describe("with its service worker", () => {
  test.use({ serviceWorkers: "allow" });

  const keptBuilds = (page: Page) =>
    page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      const isSettled = !registration.installing && !registration.waiting && registration.active.state === "activated";
      return isSettled ? (await caches.keys()).map((name) => name.replace(/.*app-\d+/, "")) : [];
    });

  test("after one visit the page opens any format offline, and an update never mixes builds", async ({ page }) => {
    let [build, isUp] = ["a", true];
    // Each build has a folder of its own, and the server has only the latest.
    const site = await serve((request, response) => {
      if (!isUp) return request.destroy();
      const named = (file: string) => readFileSync(`${SITE}/${file}`, "utf8").replace(/app-\d+/g, `$&${build}`);
      if (request.url === PREFIX) return response.setHeader("content-type", "text/html").end(named("index.html"));
      if (request.url.endsWith("/offline.js")) {
        return response.setHeader("content-type", "text/javascript").end(named("offline.js"));
      }
      request.url = request.url.replace(new RegExp(`(app-\\d+)${build}`), "$1");
      serveSite(request, response);
    });
    const app = new App(page, site.origin + PREFIX);
    const runningBuild = () => page.locator("meta[name=worker]").getAttribute("content");
    await page.goto(linkTo(app, MODULE));
    await expect.poll(() => keptBuilds(page)).toEqual(["a"]);

    isUp = false;
    await page.goto("about:blank");
    await page.goto(linkTo(app, sample("layers.mlir")));
    await expect(app.status()).toContainText("StableHLO");
    await expect(app.source()).toContainText("stablehlo.");

    [build, isUp] = ["b", true];
    const later = new App(await page.context().newPage(), app.address);
    await later.page.goto(app.address);
    await expect.poll(() => keptBuilds(later.page)).toEqual(["a", "b"]);
    await app.open("a.json", sample("convnet.json"));
    expect(await runningBuild()).toMatch(/app-\d+a\//);

    isUp = false;
    await page.reload();
    await expect(app.status()).toContainText("GraphDef JSON");
    expect(await runningBuild()).toMatch(/app-\d+b\//);
    expect([...app.mishaps, ...later.mishaps]).toEqual([]);
    site.close();
  });
});
