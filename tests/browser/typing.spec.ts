import { MODULE } from "./graphs";
import { expect, test } from "./support";

const COUNT = 30_000;
const steps = Array.from({ length: COUNT }, (_, step) => `  n${step + 1} = f32[8] negate(n${step}) // é😀\n`);
const LARGE = `HloModule large\nENTRY main {\n  n0 = f32[8] parameter(0)\n${steps.join("")}}`;

test("keys that overtake the checks of a large file all count, and the drawing stays put", async ({ app, page }) => {
  await app.open("large.hlo", LARGE.replaceAll("\n", "\r\n"));
  await expect(app.button("Extract…")).toBeEnabled();
  await app.canvas().press("+");
  const zoom = await page.getByTitle("Actual size").textContent();
  await app.source().press("ControlOrMeta+End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(`last = f32[9] abs(n${COUNT})\n`, { delay: 40 });
  await app.reaches("ready");
  await expect(app.status()).toHaveText("HLO · 30,002 nodes · 1 error");
  await expect(app.problems()).toContainText(`last = f32[9] abs(n${COUNT})`);
  await expect(page.getByTitle("Actual size")).toHaveText(zoom);

  await app.reloadOnceStored();
  await expect(app.status()).toHaveText("HLO · 30,002 nodes · 1 error");
});

test("an edit to a file with mixed line endings is checked where it was made", async ({ app, page }) => {
  await app.open("mixed.hlo", MODULE.replace("\n", "\r\n").replace("{\n", "{\r"));
  await app.select("ROOT total", "total");
  await page.keyboard.press("End");
  await page.keyboard.type(", oops=1");
  await expect(app.problems()).toContainText("oops");
  await app.reaches("ready");
  await expect(app.status()).toHaveText("HLO · 6 nodes · 1 error");
});
