// The page, a graph and its view in one HTML file.

import { mkdirSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { App, expect, launchFirefox, program, test } from "./support";

const HOSTILE = "</script><script>document.title='x'</script><!--";

async function saveOneFile(app: App, path: string) {
  await app.button("Export").click();
  const { name, content } = await app.download("One HTML file");
  mkdirSync(test.info().outputDir, { recursive: true });
  writeFileSync(path, content);
  return name;
}

test("one file opens offline with its profile and its view, and can save itself again", async ({ app, browser }) => {
  await app.open("step.hlo.gz", program("step.hlo"));
  await app.page.setInputFiles("input[type=file]", "tests/programs/perfetto_trace.json.gz");
  await app.section("Slowest").getByRole("button", { name: "ynn_fusion.4" }).click();
  await expect(app.heading()).toHaveText("ynn_fusion.4");
  const paths = ["first.html", "second.html"].map((name) => test.info().outputPath(name));
  expect(await saveOneFile(app, paths[0])).toBe("step.html");

  for (const path of paths) {
    const context = await browser.newContext({ offline: true });
    const reader = new App(await context.newPage(), pathToFileURL(path).href);
    await reader.page.goto(reader.address);
    await reader.reaches("ready");
    await expect(reader.heading()).toHaveText("ynn_fusion.4");
    await expect(reader.section("Costs")).toContainText("Time");
    await saveOneFile(reader, paths[1]);
    expect(reader.mishaps).toEqual([]);
    await context.close();
  }
});

test("in one file, names stay text, other scripts are refused, and a reload shows a rewritten graph", async ({
  app,
}) => {
  const path = test.info().outputPath("graph.html");
  await app.open("<script><!--.json", JSON.stringify({ edges: [[HOSTILE, "b"]] }));
  await saveOneFile(app, path);
  const reader = new App(await app.page.context().newPage(), pathToFileURL(path).href);
  app.allowedOrigins.push("null");
  await reader.page.goto(reader.address);
  await expect(reader.page).toHaveTitle("<script><!--.json · graphloupe");
  await expect(reader.source()).toContainText(HOSTILE);
  await expect(reader.page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(
    /Content.Security.Policy/,
  );

  await app.page.keyboard.press("Escape");
  await app.open("other.json", JSON.stringify({ edges: [["c", "d"]] }));
  await saveOneFile(app, path);
  await reader.page.reload();
  await expect(reader.page).toHaveTitle("other.json · graphloupe");
});

test("one file opens in Firefox", async ({ app }) => {
  const path = test.info().outputPath("step.html");
  const browser = await launchFirefox();
  try {
    await app.open("step.hlo.gz", program("step.hlo"));
    await saveOneFile(app, path);
    const page = await browser.newPage();
    await page.goto(pathToFileURL(path).href);
    await page.waitForSelector("body[data-state=ready] .figures");
    expect(await page.$eval(".figures", (section) => section.textContent)).toContain("160.5 MFLOP");
  } finally {
    await browser.close();
  }
});

test("Share offers one file for a local address, and a part in a short link", async ({ app, page, newProfile }) => {
  await app.open("step.hlo.gz", program("step.hlo"));
  await app.section("Most arithmetic").getByRole("button").first().click();
  await expect(app.section("Python")).toBeVisible();
  const [name, line] = await Promise.all(
    [app.heading(), app.section("Python").getByRole("button").first()].map((it) => it.textContent()),
  );
  await app.button("Share").click();
  await expect(app.button("Save as one HTML file")).toBeVisible();
  await page.getByLabel(/Only this part/).check();
  const link = page.getByLabel("Link", { exact: true });
  await expect(link).toHaveValue(/^.{200,3000}$/);
  const visitor = await newProfile(await link.inputValue());
  await expect(visitor.heading()).toHaveText(name);
  await expect(visitor.section("Python")).toContainText(line);
  await expect(visitor.status()).toContainText("no errors");
});
