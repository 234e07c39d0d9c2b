import { gzipSync } from "node:zlib";
import { GRAPH_DEF, MODULE } from "./graphs";
import { expect, test } from "./support";

test("the content decides the format, gzipped or not", async ({ app }) => {
  await app.reaches("empty");
  await app.open("wrong.json", gzipSync(MODULE));
  await expect(app.status()).toHaveText("HLO · 6 nodes · no errors");
  await expect(app.source()).toContainText("HloModule demo");
  await app.open("wrong.hlo", GRAPH_DEF);
  await expect(app.status()).toHaveText("GraphDef JSON · 3 nodes · no errors");
  await app.open("plain", '{"nodes": ["a", "b"], "edges": [["a", "b"]]}');
  await expect(app.status()).toHaveText("Graph JSON · 2 nodes · no errors");
});

test("UTF-16 and stray bytes are read, though the build drops the decoder's other tables", async ({ app }) => {
  const text = Buffer.from(`\ufeff// é变😀\n${MODULE}`, "utf16le");
  for (const [name, file, comment] of [
    ["little.hlo", text, "// é变😀"],
    ["big.hlo", Buffer.from(text).swap16(), "// é变😀"],
    ["stray.hlo", Buffer.from(`// é!\n${MODULE}`, "latin1"), "// \ufffd!"],
  ] as const) {
    await app.open(name, file);
    await expect(app.source()).toContainText(comment);
  }
});

test("a dropped file opens", async ({ app, page }) => {
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "dropped.hlo"));
    return data;
  }, MODULE);
  await page.dispatchEvent(".drop-zone", "dragover", { dataTransfer });
  await expect(page.getByText("Drop to open")).toBeVisible();
  await page.dispatchEvent(".drop-zone", "drop", { dataTransfer });
  await app.reaches("ready");
  await expect(page).toHaveTitle("dropped.hlo · graphloupe");
});

test("pasted text opens", async ({ app }) => {
  await app.paste(MODULE);
  await expect(app.status()).toHaveText("HLO · 6 nodes · no errors");
});

test("a graph can be typed from nothing", async ({ app, page }) => {
  await app.button("Type a graph").click();
  await expect(app.source()).toBeFocused();
  await page.keyboard.type("ENTRY e { ROOT x = f32[] parameter(0) }");
  await expect(app.status()).toHaveText("HLO · 1 node · no errors");
  await app.reaches("ready");
});

for (const [name, verdict] of [
  ["attention.hlo", /no errors/],
  ["convnet.json", /no errors/],
  ["broken.hlo", /3 errors/],
  ["broken.json", /3 errors/],
] as const) {
  test(`the sample ${name} opens`, async ({ app, page }) => {
    await page.getByRole("button", { name }).click();
    await app.reaches("ready");
    await expect(app.status()).toHaveText(verdict);
  });
}

test("a jaxpr is named, with the line that gives StableHLO", async ({ app, page }) => {
  await app.open("f.txt", "{ lambda ; a:f32[3]. let b:f32[3] = sin a in (b,) }", "error");
  await expect(page.locator(".no-graph")).toContainText("a jaxpr");
  await expect(page.locator(".no-graph code")).toContainText("as_text(debug_info=True)");
  await expect(app.source()).toContainText("lambda");
});

test("a log with two modules offers both, and says where each began", async ({ app, page }) => {
  const lines = `starting\n${MODULE}${MODULE.replace("demo", "other").replaceAll("total", "sum")}`.split("\n");
  await app.open("run.log", lines.map((line) => `I1226 09:15:02.123456 77 dump.cc:42] ${line}`).join("\n"));
  await expect(app.status()).toHaveText("HLO · 6 nodes · no errors");
  await expect(page.locator(".pane.left")).toContainText("line 2");
  await page.locator(".pane.left").getByRole("combobox").selectOption({ index: 1 });
  await expect(app.source()).toContainText("ROOT sum");
});

test("names stay text", async ({ app, page }) => {
  const name = "<img src=x onerror=alert(1)>";
  await app.open("names.json", JSON.stringify({ nodes: [name, name] }));
  await app.problems().click();
  await expect(app.heading()).toHaveText(name);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("a narrow screen shows the panes as tabs", async ({ app, page }) => {
  await page.setViewportSize({ width: 400, height: 700 });
  await app.open("demo.hlo", MODULE);
  await expect(app.source()).toBeHidden();
  await app.button("Source").click();
  await expect(app.source()).toBeVisible();
});

test("panes resize and collapse", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  const { x, y } = await page.getByRole("separator", { name: "Width of the source" }).boundingBox();
  await page.mouse.move(x, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 200);
  await page.mouse.up();
  expect((await page.locator(".pane.left").boundingBox()).width).toBe(x + 100);
  await app.button("Show the inspector").click();
  await expect(app.inspector()).toBeHidden();
});
