import { MODULE, REUSED_NAMES } from "./graphs";
import { expect, test } from "./support";

test("a fault shows in the source and the list, and its fix can be undone", async ({ app, page }) => {
  const text = `// größe 😀\r\n${MODULE.replaceAll("\n", "\r\n").replace("add(called,", "add(caled,")}`;
  await app.open("typo.hlo", text);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("caled");
  await expect(page.locator(".cm-lint-marker-error")).toHaveCount(1);
  await expect(app.problems()).toContainText("did you mean called?");

  await app.button("Change to called").click();
  await expect(app.status()).toContainText("no errors");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);

  await page.keyboard.press("ControlOrMeta+Z");
  await expect(app.status()).toContainText("1 error");
  await app.button("Export").click();
  expect((await app.download("The text as shown")).content.toString()).toBe(text);
});

test("a wrong result shape is fixed with one click", async ({ app }) => {
  await app.open("shape.hlo", MODULE.replace("total = f32[4]", "total = f32[5]"));
  await app.problems().locator(".fix").click();
  await expect(app.status()).toContainText("no errors");
  await expect(app.source()).toContainText("total = f32[4]");
});

test("errors follow the typing", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.clickInSource("parameter(1)");
  await page.keyboard.press("End");
  await page.keyboard.type("\ny = f32[4] negate(x)");
  await expect(app.problems()).toContainText("instruction already exists: y");
  await expect(app.problems()).toContainText("instruction previously defined here");
});

test("reused names are one row of notes, until names must be module-wide", async ({ app, page }) => {
  await app.open("reuse.hlo", REUSED_NAMES);
  await expect(app.status()).toContainText("no errors");
  await expect(app.problems()).toHaveCount(0);
  await app.button(/2 notes/).click();
  await expect(app.problems()).toHaveCount(2);

  await page.getByRole("separator", { name: "Width of the source" }).dragTo(app.canvas());
  await page.getByLabel("Module-wide names").check();
  await expect(app.status()).toContainText("2 errors");
  const first = app.problems().first();
  await expect(first.locator(".position")).toHaveText("6:3");
  expect((await first.locator("pre").textContent()).split("\n")).toEqual([
    "3 |   instr = f32[] constant(1)",
    "  |   ----- instruction previously defined here",
    "...",
    "6 |   instr = f32[] constant(2)",
    "  |   ^^^^^ defined again here",
    "",
  ]);
});

test("choosing a problem selects its node, in whichever computation", async ({ app }) => {
  await app.open("inner.hlo", MODULE.replace("negate(p)", "negate(q)"));
  await app.problems().first().locator(".headline").click();
  await expect(app.heading()).toHaveText("negated");
  await expect(app.crumbs()).toHaveText(["main", "inner"]);
  await expect(app.inspector().getByRole("region", { name: "Inputs" })).toContainText("missing");
});

test("a long list of problems grows as it is scrolled", async ({ app }) => {
  await app.open("many.json", JSON.stringify({ nodes: Array(500).fill("twin") }, null, 1));
  await expect(app.status()).toContainText("499 errors");
  await expect(app.problems()).toHaveCount(40);
  await app.problems().last().scrollIntoViewIfNeeded();
  await expect(app.problems()).toHaveCount(80);
});
