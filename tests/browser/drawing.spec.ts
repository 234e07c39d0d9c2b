import { type App, expect, test } from "./support";

/** `x`, then a chain of `length` nodes in each scope, then `y`. The middle of the chain is the middle of the canvas. */
function chain(scopes: string[], length: number) {
  const nodes = ["x", ...scopes.flatMap((scope) => Array.from({ length }, (_, n) => `${scope}n${n}`)), "y"];
  return JSON.stringify({ nodes, edges: nodes.slice(1).map((node, n) => [nodes[n], node]) });
}

const THREE_NODES = chain([""], 1);
const FIVE_GROUPS = chain(["embed/", "attend/", "mix/", "norm/", "head/"], 14);

const zoom = (app: App) => app.page.getByTitle("Actual size");
const spoken = (app: App) => app.page.locator(".drawing [aria-live]");
const pixels = (app: App) => app.canvas().evaluate((element: HTMLCanvasElement) => element.toDataURL());

/** The middle of a scene that fits, which leaves room for the toolbar below it. */
async function middle(app: App) {
  const { x, y, width, height } = await app.canvas().boundingBox();
  return { x: x + width / 2, y: y + height / 2 - 14 };
}

test("a click selects the node under it, wherever a drag has put it", async ({ app, page }) => {
  await app.open("three.json", THREE_NODES);
  const { x, y } = await middle(app);
  await page.mouse.click(x, y);
  await expect(app.heading()).toHaveText("n0");

  await page.mouse.down();
  await page.mouse.move(x + 150, y + 20, { steps: 3 });
  await page.mouse.up();
  await page.mouse.click(x, y);
  await expect(app.heading()).toHaveText("main");
  await page.mouse.click(x + 150, y + 20);
  await expect(app.heading()).toHaveText("n0");
});

test("the wheel zooms about the pointer, and the toolbar fits the graph again", async ({ app, page }) => {
  await app.open("three.json", THREE_NODES);
  await expect(zoom(app)).toHaveText("120%");
  const { x, y } = await middle(app);
  await page.mouse.move(x, y + 84);
  await page.mouse.wheel(0, -333);
  await expect(zoom(app)).toHaveText("240%");
  await page.mouse.click(x, y + 84);
  await expect(app.heading()).toHaveText("y");
  await app.button("Fit to view").click();
  await expect(zoom(app)).toHaveText("120%");
});

test("two fingers pinch", async ({ app, page }) => {
  await app.open("three.json", THREE_NODES);
  const { x, y } = await middle(app);
  const device = await page.context().newCDPSession(page);
  const fingers = (gap: number) => [-1, 1].map((side, id) => ({ id, x: x + side * gap, y }));
  await device.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(50) });
  await device.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(100) });
  await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect(zoom(app)).toHaveText("240%");
});

test("a group opens under the pointer and closes again, and a link keeps it open", async ({
  app,
  page,
  newProfile,
}) => {
  await app.open("groups.json", FIVE_GROUPS);
  expect(await app.labels()).not.toContain("n7");
  const { x, y } = await middle(app);
  await page.mouse.click(x, y);
  await expect(spoken(app)).toHaveText("mix, 14 nodes, open");

  const visitor = await newProfile(await app.copyLink());
  await visitor.reaches("ready");
  expect(await visitor.labels()).toContain("n7");

  await app.canvas().press("Enter");
  await expect(spoken(app)).toHaveText("mix, 14 nodes, closed");
});

test("the keyboard follows edges into a group, and Flat shows every node", async ({ app, page }) => {
  await app.open("groups.json", FIVE_GROUPS);
  await app.canvas().press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(spoken(app)).toHaveText("norm, 14 nodes, open");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(app.heading()).toHaveText("norm/n1");

  await app.button("Flat").click();
  await expect(app.button("Flat")).toHaveAttribute("aria-pressed", "true");
  expect(await app.labels()).toContain("head/n13");
});

test("the minimap moves the camera", async ({ app, page }) => {
  await app.open("tall.json", chain([""], 59));
  await page.locator(".minimap").click();
  await app.canvas().press("ArrowDown");
  await expect(app.heading()).toHaveText(/^n(28|29|30)$/);
});

test("the drawing follows the theme, and is saved as a PNG", async ({ app, page }) => {
  await app.open("three.json", THREE_NODES);
  const light = await pixels(app);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => pixels(app)).not.toBe(light);

  const { name, content } = await app.download("PNG");
  expect([name, content.toString("latin1", 1, 4), content.readUInt32BE(20)]).toEqual(["three.png", "PNG", 496]);
});
