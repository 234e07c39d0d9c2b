// Whole models: their loops, their names, and the frame around them.

import { existsSync, readFileSync } from "node:fs";
import { type App, expect, program, test } from "./support";

const SHARDED_LM = "../shared/corpus/programs/lm_sharded.compiled.hlo.gz";

async function select(app: App, query: string) {
  const box = app.page.getByRole("combobox", { name: "Search" });
  await box.fill(query);
  await expect(app.page.getByRole("search").locator("output")).toHaveText(/\d/);
  await box.press("Enter");
  await expect(app.button("Clear the selection")).toBeVisible();
  await box.fill("");
  await box.blur();
}

for (const [name, read, isMissing] of [
  ["a small model", () => program("sharded_badly.hlo"), false],
  ["the corpus's language model", () => readFileSync(SHARDED_LM), !existsSync(SHARDED_LM)],
] as const) {
  test(`Upstream from an all-gather in ${name} reaches the kernel that caused it`, async ({ app, newProfile }) => {
    test.skip(isMissing, "the corpus is not there");
    await app.open("sharded.hlo.gz", read());
    await select(app, "op:all-gather scope:*layers/down -scope:*transpose*");
    await expect(app.inspector()).toContainText(/Runs \d times/);
    await app.button("Upstream").click();
    const status = app.page.getByRole("group", { name: "Trace" }).getByRole("status");
    await expect(status).toContainText("upstream of all-gather");
    const traced = await status.textContent();

    await select(app, "name:params/layers/down/kernel");
    await expect(app.heading()).toHaveText("params/layers/down/kernel");
    await app.reaches("ready");
    expect((await app.labels()).some((label) => label.endsWith("down/kernel") || label === "kernel")).toBe(true);
    // A node that the trace had left out would have been added to it.
    await expect.poll(() => app.page.evaluate(() => history.state)).toContain('"grown":[]');

    const visitor = await newProfile(await app.copyLink());
    await expect(visitor.page.getByRole("group", { name: "Trace" }).getByRole("status")).toHaveText(traced);
  });
}

test("Paths joins a weight and a node inside a loop, and Back returns to the loop", async ({ app }) => {
  await app.open("remat.hlo.gz", program("remat.lowered.hlo"));
  await select(app, "name:params/layers/keys/kernel");
  await app.button("Paths").click();
  await select(app, "op:while -scope:*transpose*");
  await expect(app.section("State")).toContainText(/params\/layers\/up\/kernel\s*sliced/);
  await app.section("Calls").getByRole("button").last().click();
  await expect(app.crumbs()).toHaveCount(2);
  await select(app, "op:tanh scope:layers");
  await app.button("Paths").click();
  await expect(app.page.getByRole("group", { name: "Trace" })).toContainText("on the paths between");
  await expect(app.crumbs()).toHaveCount(1);
  await app.page.goBack();
  await expect(app.crumbs()).toHaveCount(2);
});

test("a SavedModel opens on its layers, with the signature's names", async ({ app }) => {
  await app.open("saved_model.pb.gz", program("keras.pb"));
  expect(await app.labels()).toEqual(expect.arrayContaining(["picture", "words", "conv", "gru", "verdict"]));
});

test("the drawing has most of the width, and the source opens at the entry", async ({ app }) => {
  await app.page.setViewportSize({ width: 1600, height: 900 });
  await app.page.reload();
  await app.open("step.hlo.gz", program("step.hlo"));
  expect((await app.canvas().boundingBox()).width).toBeGreaterThan(800);
  await expect(app.source().locator(".cm-line", { hasText: /^ENTRY/ })).toBeInViewport();
  await expect(app.button("Show the lists")).toHaveAttribute("aria-pressed", "false");
  await app.open("broken.hlo", "ENTRY e { ROOT y = f32[] negate(x) }");
  await expect(app.problems()).toHaveCount(1);
});

test("the header keeps a file's name whole at 1280 pixels", async ({ app }) => {
  await app.page.setViewportSize({ width: 1280, height: 720 });
  await app.open("lm_sequence_255.lowered.hlo.gz", program("step.hlo"));
  expect(await app.page.locator(".file-name").evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
});

test("a long list opens to its end, and the user's Python comes first", async ({ app }) => {
  const users = Array.from({ length: 450 }, (_, n) => `n${n} = f32[] negate(hub)`).join("\n");
  await app.open("hub.hlo", `ENTRY e {\nhub = f32[] parameter(0)\n${users}\n}`);
  await app.select("hub = ", "hub");
  for (const more of ["438 more", "250 more", "50 more"])
    await app.section("Users").getByText(more, { exact: true }).click();
  await expect(app.section("Users").getByRole("listitem")).toHaveCount(450);

  await app.open("remat.hlo.gz", program("remat.lowered.hlo"));
  await select(app, "op:dot scope:layers/down");
  await expect(app.section("Python").getByRole("listitem").first()).toContainText("training_step.py");
});

test("a saved picture has its legend, and says when it was cropped", async ({ app }) => {
  await app.open("remat.hlo.gz", program("remat.lowered.hlo"));
  await select(app, "op:while -scope:*transpose*");
  await app.reaches("ready");
  const whole = await app.labels();
  expect(whole).toContain("contraction");
  await app.button("Crop").click();
  const cropped = await app.labels();
  expect(cropped.length).toBeLessThan(whole.length);
  expect(cropped.at(-1)).toContain("Cropped to layers");
});
