// The archive that `make package` builds, unpacked outside the checkout.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { App, commandLine, sample } from "./support";

const statusOf = (address: URL, path: string, host = address.host) =>
  new Promise((answered) => get(address, { path, headers: { host } }, (reply) => answered(reply.resume().statusCode)));

test("`view` opens the file in the browser, and serves nothing else, to no other host name", async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "graphloupe-"));
  execFileSync("tar", ["-xzf", readdirSync(".").find((name) => /^graphloupe-.*\.tar\.gz$/.test(name)), "-C", folder]);
  expect(readFileSync(join(folder, "graphloupe/site/index.html"))).toEqual(readFileSync("dist/index.html"));
  const [browser, opened] = [join(folder, "browser"), join(folder, "opened")];
  writeFileSync(browser, `#!/bin/sh\necho "$1" > part && mv part opened\n`, { mode: 0o755 });
  writeFileSync(join(folder, "my model.hlo"), sample("broken.hlo"));
  const env = { ...process.env, BROWSER: browser };
  const args = ["view", "my model.hlo", "--port", "0"];
  const server = spawn(join(folder, "graphloupe/graphloupe"), args, { cwd: folder, env });
  try {
    const printed = String(await new Promise((heard) => server.stdout.once("data", heard)));
    await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(printed);
    const address = new URL(printed);
    expect(address.hostname).toBe("127.0.0.1");
    const app = new App(page, address.href);
    await page.goto(address.href);
    await app.reaches("ready");
    await expect(page).toHaveTitle("my model.hlo · graphloupe");
    await expect(app.problems().first()).toBeVisible();
    expect(app.mishaps).toEqual([]);

    for (const path of ["/browser", "/../browser", "/my%20model.hlo", "/graphloupe/LICENSE"]) {
      expect(await statusOf(address, path)).toBe(404);
    }
    const hosts = [`example.org:${address.port}`, "localhost.example.org", "localhost:1234", "127.0.0.1:1", "[::1]:80"];
    expect(await Promise.all(hosts.map((host) => statusOf(address, "/", host)))).toEqual([403, 403, 200, 200, 200]);
  } finally {
    server.kill();
    rmSync(folder, { recursive: true });
  }
});

async function viewed(...args: string[]) {
  const server = spawn("target/release/graphloupe", ["view", ...args, "--port", "0", "--no-browser"]);
  return { server, address: String(await new Promise((heard) => server.stdout.once("data", heard))).trim() };
}

test("`view --watch` shows each new graph and what changed, and keeps typed edits", async ({ page }) => {
  const path = join(mkdtempSync(join(tmpdir(), "graphloupe-")), "model.hlo");
  const write = (op: string) =>
    writeFileSync(path, `ENTRY e {\n  x = f32[] parameter(0)\n  ROOT total = f32[] ${op}(x)\n}\n`);
  write("negate");
  const { server, address } = await viewed(path, "--watch");
  try {
    const app = new App(page, address);
    await page.goto(address);
    await expect(app.source()).toContainText("negate");
    write("abs");
    await expect(page.getByRole("region", { name: "Changes" })).toContainText("op: negate → abs");
    await expect(app.source()).toContainText("abs");

    await app.typeComment("mine");
    write("sine");
    await expect(app.button("Show the new file")).toBeVisible();
    await expect(app.source()).toContainText("abs(x) // mine");
    await app.button("Show the new file").click();
    await expect(app.source()).toContainText("sine");
    await page.goBack();
    await expect(app.source()).toContainText("abs(x) // mine");
    expect(app.mishaps).toEqual([]);
  } finally {
    server.kill();
    rmSync(dirname(path), { recursive: true });
  }
});

test("`html` writes a file that opens on the selected node", async ({ page }) => {
  const path = test.info().outputPath("out.html");
  commandLine(["html", "tests/browser/dump", "--select", "x.1", "-o", path], "");
  await page.goto(pathToFileURL(path).href);
  await expect(new App(page, page.url()).inspector()).toContainText("parameter");
});

test("`view` takes a dump, and sends only the files that are needed", async ({ page }) => {
  const { server, address } = await viewed("tests/browser/dump");
  try {
    const [app, fetched] = [new App(page, address), []];
    page.on("request", (request) => /\/file-\w+\/\d+$/.test(request.url()) && fetched.push(request.url()));
    await page.goto(address);
    await app.reaches("ready");
    await expect(page).toHaveTitle(/cpu_after_optimizations/);
    // The module, and the one before compiling, which may name the mesh.
    await expect.poll(() => fetched).toHaveLength(2);
    await app.reloadOnceStored();
    await app.button("Previous pass").click();
    await expect(page).toHaveTitle(/after_scheduling/);
    expect(app.mishaps).toEqual([]);
  } finally {
    server.kill();
  }
});
