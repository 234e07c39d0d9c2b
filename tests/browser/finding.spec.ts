import { MODULE, UNOPTIMISED } from "./graphs";
import { expect, test } from "./support";

test("the largest tensor leads to the Python line that made it, and the line to all it became", async ({
  app,
  page,
}) => {
  await app.open("model.txt", UNOPTIMISED);
  const largest = app.section("Largest tensors").getByRole("listitem").first();
  await expect(largest).toContainText("32.8 kB");
  await largest.getByRole("button").click();
  await expect(app.section("Outputs")).toContainText("f32[8,32,32]");
  await app.section("Python").getByRole("button", { name: "jax_dump.py:17" }).click();
  await expect(page.getByRole("combobox", { name: "Search" })).toHaveValue(/^source:.*jax_dump.py:17$/);
  await expect(page.getByRole("search").locator("output")).toHaveText(/\d+ of \d+/);
});

test("a chain finds every transpose that feeds a dot, and a link keeps the search", async ({
  app,
  page,
  newProfile,
}) => {
  await app.open("model.txt", UNOPTIMISED);
  await page.keyboard.press("/");
  await page.keyboard.type("op:transpose");
  await expect(page.getByRole("search").locator("output")).toHaveText("2 found");
  await page.keyboard.type(" > op:dot");
  await expect(page.getByRole("search").locator("output")).toHaveText("1 found");
  await page.keyboard.press("Enter");
  await expect(app.heading()).toHaveText("transpose.2");

  const visitor = await newProfile(await app.copyLink());
  await expect(visitor.page.getByRole("combobox", { name: "Search" })).toHaveValue("op:transpose > op:dot");
  await expect(visitor.page.getByRole("search").locator("output")).toHaveText("1 of 1");
});

test("filters complete as they are typed, and a bad query says what is wrong", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.search("op:neg", "0 found");
  await expect(page.getByRole("listbox", { name: "Suggestions" }).getByRole("option").first()).toContainText("negate");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("combobox", { name: "Search" })).toHaveValue(/^op:negate/);
  await app.search("bytes:>lots", "bad query");
  await expect(page.locator("#search-advice")).toContainText("lots");
});

test("a trace shows only what a node depends on, and travels in the link", async ({ app, page, newProfile }) => {
  await app.open("demo.hlo", MODULE);
  await app.select("called =", "called");
  await app.button("Upstream").click();
  await expect(page.getByRole("group", { name: "Trace" })).toContainText("3 nodes upstream of called");
  const visitor = await newProfile(await app.copyLink());
  await visitor.reaches("ready");
  expect(await visitor.labels()).toContain("x");
  expect(await visitor.labels()).not.toContain("total");
});

test("a name in the source shows its shape, and leads to its definition", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.select("ROOT total", "total");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  const { x, y } = await page.evaluate(() => getSelection().getRangeAt(0).getBoundingClientRect().toJSON());
  await page.mouse.move(x - 3, y + 8);
  await expect(page.locator(".cm-tooltip")).toContainText("f32[4]");
  await page.keyboard.press("F12");
  await expect(app.heading()).toHaveText("y");
});

test("metadata folds out of the source pane, and the text stays", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await page.getByLabel("Hide metadata").check();
  await expect(app.source()).not.toContainText("model/flip");
  expect(await app.text()).toBe(MODULE);
});

test("the peak of the memory plot lists its tensors", async ({ app }) => {
  await app.open("demo.hlo", MODULE);
  await app.button("Order").click();
  await app.button(/^Peak /).click();
  await expect(app.dialog()).toContainText("estimate");
  await app.dialog().getByRole("button", { name: "model/negate" }).click();
  await expect(app.heading()).toHaveText("negated");
});

test("a colouring has a legend, whose rows find their nodes", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.button("Colours").click();
  await page.getByLabel("Colour by").selectOption({ index: 2 });
  const row = page.getByRole("group", { name: "Legend" }).getByRole("button", { name: "f32" });
  await expect(row).toHaveText(/f32\D*6$/);
  await row.click();
  await expect(page.getByRole("search").locator("output")).toHaveText("6 found");
  await expect(page.getByRole("combobox", { name: "Search" })).toHaveValue("dtype:f32");
});

test("a size may have a space before its unit", async ({ app }) => {
  await app.open("sizes.hlo", MODULE.replace("  y = ", "  large = f32[1024,1024] iota(), iota_dimension=0\n  y = "));
  await app.search("bytes:>1 MB", "1 found");
});
