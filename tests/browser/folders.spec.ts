import { DUMP, MODULE } from "./graphs";
import { type App, expect, test } from "./support";

const pass = (app: App) => app.page.getByLabel("Pass", { exact: true });

async function openDump(app: App) {
  await app.page.setInputFiles("input[type=file]", DUMP);
  await expect(pass(app).locator(":checked")).toContainText("after optimizations");
  await app.reaches("ready");
}

async function step(app: App, button: string) {
  const title = await app.page.title();
  await app.button(button).click();
  await expect(app.page).not.toHaveTitle(title);
  await app.reaches("ready");
}

test("a dump's passes are stepped through with the selection kept, up to the one that removes it", async ({
  app,
  page,
}) => {
  await openDump(app);
  await pass(app).selectOption({ index: 0 });
  await expect(page).toHaveTitle(/before_optimizations/);
  await app.reaches("ready");
  await expect.poll(() => pass(app).getByRole("option").count()).toBeLessThan(DUMP.length / 2);
  await app.search("/^transpose.2$/", "1 found");
  await page.keyboard.press("Enter");
  await expect(app.heading()).toHaveText("transpose.2");

  await app.button("Next pass").click();
  await expect(pass(app).locator(":checked")).toContainText("algsimp");
  await app.reaches("ready");
  await expect(app.heading()).toHaveText("transpose.2");

  await app.button("Find the pass that removes it").click();
  await expect(pass(app).locator(":checked")).toContainText("transpose-folding");
  await expect(app.inspector()).toContainText(/transpose.2.*only in the earlier file/);

  await page.getByLabel("Hide passes that changed nothing").uncheck();
  await expect(pass(app).getByRole("option")).toHaveCount(DUMP.length);
});

test("a dump plots the peak of each pass, and finds the pass that introduced a fusion", async ({ app, page }) => {
  await openDump(app);
  const bars = page.getByRole("img", { name: "Estimated peak of each pass" }).locator("i");
  await expect(bars).toHaveCount(DUMP.length);
  await page.getByRole("combobox", { name: "Search" }).fill("op:fusion");
  await expect(page.getByRole("search").locator("output")).toHaveText(/found/);
  await page.keyboard.press("Enter");
  await app.button("Which pass introduced this?").click();
  await expect(pass(app).locator(":checked")).toContainText(/fusion|library/);
  await expect(app.inspector()).toContainText("added");
  await bars.first().click();
  await expect(page).toHaveTitle(/before_optimizations/);
});

test("a folder outlives a reload and the end of a comparison", async ({ app, page }) => {
  await openDump(app);
  await step(app, "Previous pass");
  await app.reloadOnceStored();
  await app.reaches("ready");
  await app.button("Stop comparing").click();
  await step(app, "Previous pass");
  await expect(page.getByRole("region", { name: "Changes" })).toBeVisible();
});

test("a folder outlives a reload that comes while its files are being copied", async ({ app, page }) => {
  await page.evaluate(() => {
    const stream = Blob.prototype.stream;
    File.prototype.stream = function () {
      return this.name.includes("before_optimizations") ? new ReadableStream() : stream.call(this);
    };
  });
  await openDump(app);
  await step(app, "Previous pass");
  await app.reloadOnceStored();
  await app.reaches("ready");
  await step(app, "Previous pass");
});

test("stepping through a dump pushes no other file out of the browser", async ({ app, page }) => {
  await app.open("mine.hlo", MODULE);
  await openDump(app);
  await page.getByLabel("Hide passes that changed nothing").uncheck();
  for (let count = 0; count < 10; count++) await step(app, "Previous pass");
  await app.button("graphloupe").click();
  await expect(page.locator(".recent li")).toHaveText([/module_0000/, /mine.hlo/]);
});
