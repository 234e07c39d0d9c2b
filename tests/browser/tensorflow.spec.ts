import { readFileSync } from "node:fs";
import { GRAPH_DEF } from "./graphs";
import { commandLine, expect, sample, test } from "./support";

const float = "{ type: DT_FLOAT }";
const placeholder = (name: string, size: number) =>
  `node { name: "${name}" op: "Placeholder" attr { key: "dtype" value ${float} }
     attr { key: "shape" value { shape { dim { size: ${size} } } } } }`;

const TWO_CALLS = `${placeholder("short", 2)}
${placeholder("long", 9)}
node { name: "first" op: "flip" input: "short" }
node { name: "second" op: "flip" input: "long" }
library { function {
  signature { name: "flip" input_arg { name: "v" type: DT_FLOAT } output_arg { name: "out" type: DT_FLOAT } }
  node_def { name: "minus" op: "Neg" input: "v" attr { key: "T" value ${float} } }
  ret { key: "out" value: "minus:y:0" }
} }
versions { producer: 2000 }`;

test("a shape on trial flows, travels in the link and leaves the text alone", async ({ app, page, newProfile }) => {
  await app.open("product.json", GRAPH_DEF);
  await app.section("Inputs").getByRole("button", { name: "x" }).click();
  await page.getByLabel("Shape to try").fill("32, four");
  await app.button("Try shape").click();
  await expect(app.inspector()).toContainText("“four” is not a size");
  await page.getByLabel("Shape to try").fill("32, 4");
  await app.button("Try shape").click();
  await app.section("Users").getByRole("button").click();
  await expect(app.section("Outputs")).toContainText("float32[32,2]");
  await expect(app.source()).not.toContainText('"size": 32');

  await expect((await newProfile(await app.copyLink())).section("Outputs")).toContainText("float32[32,2]");
  await app.button("Stop trying this shape").click();
  await expect(app.section("Outputs")).toContainText("float32[?,2]");
});

test("stepping into a call shows that call's shapes", async ({ app }) => {
  await app.open("calls.pbtxt", TWO_CALLS);
  for (const [call, type] of [
    ["first", "float32[2]"],
    ["second", "float32[9]"],
  ]) {
    await app.clickInSource(`"${call}"`);
    await expect(app.heading()).toHaveText(call);
    await app.section("Calls").getByRole("button").click();
    await expect(app.section("Results")).toContainText(type);
  }
});

test("an exported binary opens with its text, and with the same graph", async ({ app, page }) => {
  await app.open("convnet.json", sample("convnet.json"));
  await app.button("Export").click();
  const binary = await app.download("GraphDef as binary");
  expect(binary.name).toBe("convnet.pb");
  const inspected = (file: string | Buffer) => commandLine(["inspect", "-"], file).toString();
  expect(inspected(binary.content)).toBe(inspected(sample("convnet.json")));

  await app.open(binary.name, binary.content);
  await expect(app.source()).toContainText('op: "Placeholder"');
  await app.section("Inputs").getByRole("button").first().click();
  await expect(page.locator(".cm-definition").first()).toContainText("node {");
  await app.button("Export").click();
  expect(inspected((await app.download("GraphDef as JSON")).content)).toBe(inspected(binary.content));
});

test("a SavedModel opens on its serving function, and offers its other signatures", async ({ app }) => {
  await app.open("saved_model.pb", readFileSync("tests/browser/two_signatures.pb"));
  await expect(app.crumbs()).toHaveCount(3);
  const serving = await app.crumbs().last().textContent();
  await app.section("Signatures").getByRole("button", { name: "halve" }).click();
  await expect(app.crumbs().last()).toContainText("halve");
  expect(serving).toContain("double");
});
