import { readdirSync } from "node:fs";
import type { Page } from "@playwright/test";
import { GRAPH_DEF, MODULE } from "./graphs";
import { App, commandLine, expect, SITE, test } from "./support";

const notice = (page: Page) => page.locator(".notice[role=alert]");

/** Makes every worker die as it reads a file with this word, as one does when its memory runs out. */
const dieOn = (page: Page, word: string) =>
  page.context().route("**/start_worker.js", async (route) => {
    const trap = `const read = FileReaderSync.prototype.readAsArrayBuffer;
      FileReaderSync.prototype.readAsArrayBuffer = function (blob) {
        if (this.readAsText(blob).includes("${word}")) setTimeout(() => { throw new RangeError("out of memory"); });
        else return read.call(this, blob);
        self.postMessage = () => {};
      };`;
    await route.fulfill({ contentType: "text/javascript", body: trap + (await (await route.fetch()).text()) });
  });

test("when the worker dies, a new one takes over with the edits, the selection and the weights", async ({
  app,
  page,
}) => {
  const graph = JSON.parse(GRAPH_DEF);
  const tensorContent = Buffer.alloc(400_000, 7).toString("base64");
  const tensor = { dtype: "DT_FLOAT", tensorShape: { dim: [{ size: 100_000 }] }, tensorContent };
  graph.node.push({ name: "weights", op: "Const", attr: { dtype: { type: "DT_FLOAT" }, value: { tensor } } });
  await app.open("heavy.json", JSON.stringify(graph, null, 2));
  await app.clickInSource('"name": "x"');
  await expect(app.heading()).toHaveText("x");
  await page.keyboard.press("End");
  await page.keyboard.type('"device": "/cpu:7",');
  await expect(app.inspector()).toContainText("/cpu:7");

  // A worker may have been ended before it can answer.
  await Promise.allSettled(page.workers().map((worker) => worker.evaluate(() => reportError(new Error("died")))));
  await expect(notice(page)).toContainText("stopped, perhaps for lack of memory");
  await app.reaches("ready");
  await expect(app.heading()).toHaveText("x");
  await app.button("Export").click();
  const saved = (await app.download("GraphDef as JSON")).content.toString();
  expect([saved.includes("/cpu:7"), saved.includes(tensorContent)]).toEqual([true, true]);
});

test("a text that kills the worker stays in the editor, where it can be mended", async ({ app, page }) => {
  await dieOn(page, "fatal");
  await page.reload();
  await app.open("demo.hlo", `${MODULE}// fatal`, "error");
  await expect(notice(page)).toContainText("Your text is kept");
  await expect(app.source()).toContainText("// fatal");
  await app.source().press("ControlOrMeta+End");
  await page.keyboard.press("Backspace");
  await app.reaches("ready");
  await expect(app.status()).toContainText("no errors");

  await page.keyboard.insertText(" fatal");
  await app.reaches("error");
  await expect(app.source()).toContainText("// fata fatal");
});

test("a page whose site has been updated asks for a reload, and takes no other build's worker", async ({
  app,
  page,
}) => {
  const [program, ...others] = readdirSync(SITE).filter(
    (name) => !["index.html", "offline.js", "samples"].includes(name),
  );
  expect([program, others]).toEqual([expect.stringMatching(/^app-\d+$/), []]);
  const workers = () => page.workers().map((worker) => worker.url());
  await expect.poll(workers).toContain(`${app.address}${program}/start_worker.js`);

  await page.context().route("**/worker_bg.wasm", (route) => route.fulfill({ status: 404 }));
  await page.reload();
  await expect(notice(page)).toContainText("Reload the page");
});

test("two tabs that edit one file keep both versions", async ({ app, page, context }) => {
  await app.open("demo.hlo", MODULE);
  await app.typeComment("both");
  await app.reaches("ready");
  const other = new App(await context.newPage(), app.address);
  await other.page.goto(app.address);
  await other.button(/demo.hlo edited/).click();
  await other.reaches("ready");

  await app.typeComment("first");
  await other.typeComment("second");
  await expect(notice(other.page)).toContainText("Another tab has changed this file");
  await Promise.all([page.reload(), other.page.reload()]);
  await expect(app.source()).toContainText("// both // first");
  await expect(other.source()).toContainText("// both // second");
  await app.button("graphloupe").click();
  await expect(app.button(/demo.hlo edited/)).toHaveCount(2);
});

test("with storage full, the page says so, and no link replaces the edits unasked", async ({ app, page }) => {
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    Storage.prototype.setItem = refuse;
    IDBObjectStore.prototype.put = refuse;
  });
  await page.reload();
  await app.open("demo.hlo", MODULE);
  await app.typeComment("only here");
  await expect(notice(page)).toContainText("Use Export to keep your edits");

  const link = commandLine(["link", "-", "--base", app.address], GRAPH_DEF).toString().trim();
  for (const follow of [() => app.paste(link), () => page.evaluate((link) => location.assign(link), link)]) {
    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
    await follow();
    expect(await asked).toContain("has not stored your edits to demo.hlo");
    await expect(app.source()).toContainText("// only here");
  }
  page.once("dialog", (dialog) => dialog.accept());
  await app.paste(link);
  await expect(app.status()).toContainText("GraphDef JSON");
});

test("a link leaves the edits that were open in the list of kept files", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.typeComment("mine");
  await app.paste(commandLine(["link", "-"], GRAPH_DEF).toString());
  await expect(app.status()).toContainText("GraphDef JSON");
  await page.goBack();
  await expect(app.source()).toContainText("// mine");
});
