// The panes agree with each other, and a link's reader with its sender.

import { readFileSync } from "node:fs";
import { MODULE } from "./graphs";
import { commandLine, expect, test } from "./support";

test("a fault in one call of two is shown in that call", async ({ app, page }) => {
  await app.open("twice.pbtxt", readFileSync("tests/browser/called_twice.pbtxt"));
  await app.problems().first().click();
  await expect(app.crumbs().last()).toHaveAttribute("title", "project, called by faulty");
  await expect(app.inspector()).toContainText("cannot take");
  await page.locator(".cm-lintRange-error, .cm-lintRange-warning").first().hover();
  await expect(page.locator(".name-card")).toContainText("rows float32[4,7] _Arg");
});

test("a link's reader sees all of the text, and its errors", async ({ app, newProfile }) => {
  await app.open("demo.hlo", MODULE);
  await app.source().press("ControlOrMeta+End");
  await app.paste(MODULE);
  await expect(app.status()).toContainText(/\d error/);
  await app.reaches("ready");
  const visitor = await newProfile(await app.copyLink());
  await expect(visitor.status()).toHaveText(await app.status().textContent());
  expect(await visitor.text()).toBe(MODULE + MODULE);
});

test("a link that is made in a SavedModel's main graph opens there", async ({ app, newProfile }) => {
  const model = readFileSync("tests/browser/two_signatures.pb");
  await app.open("saved_model.pb", model);
  await app.crumbs().first().click();
  await app.button("Clear the selection").click();
  await expect(app.heading()).toHaveText("main");
  await expect((await newProfile(await app.copyLink())).crumbs()).toHaveText(["main"]);
  const unplaced = commandLine(["link", "-", "--base", app.address], model).toString();
  await expect((await newProfile(unplaced)).crumbs()).toHaveCount(3);
});

test("a link opens with punctuation after it or Markdown around it", async ({ app, page, newProfile }) => {
  await app.open("demo.hlo", MODULE);
  const link = await app.copyLink();
  await expect((await newProfile(`${link}).`)).status()).toContainText("6 nodes");
  await app.button("graphloupe").click();
  await app.paste(`[the graph](${link})`);
  await expect(page).toHaveTitle("demo.hlo · graphloupe");

  await app.button("Share").click();
  await page.getByLabel("Base").fill("example.org/loupe/");
  await expect(page.getByLabel("Link", { exact: true })).toHaveValue(/^https:\/\/example.org\/loupe\/#v/);
  await expect(app.dialog()).not.toContainText("address is local");
});

test("what is selected after a trace is not counted in it", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.select("x = f32", "x");
  await app.button("Paths").click();
  await app.select("ROOT total", "total");
  await app.button("Paths").click();
  const bar = page.getByRole("group", { name: "Trace" });
  await expect(bar).toContainText("5 nodes on the paths");
  await app.select("y = f32", "y");
  await app.reaches("ready");
  await expect(bar).toContainText("5 nodes on the paths");
});

test("the inspector lets go of a node that is no longer there", async ({ app, page }) => {
  await app.open("demo.hlo", MODULE);
  await app.select("ROOT total", "total");
  await page.keyboard.press("ControlOrMeta+A");
  await app.paste("no graph");
  await app.reaches("error");
  await expect(app.heading()).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+Z");
  await expect(app.status()).toContainText("no errors");
});

test("Problems keeps its place as more rows load", async ({ app }) => {
  const lines = Array.from({ length: 200 }, (_, index) => `  n${index} = f32[] negate(absent${index})`);
  await app.open("many.hlo", `HloModule m\nENTRY e {\n${lines.join("\n")}\n}`);
  await app.problems().first().click();
  await expect(app.heading()).toHaveText("n0");
  await app.problems().nth(39).scrollIntoViewIfNeeded();
  await expect(app.problems()).toHaveCount(80);
  await expect(app.problems().nth(39)).toBeInViewport();
});

test("Type a graph invites typing, on a phone too", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await app.button("Type a graph").click();
  await expect(app.source()).toBeFocused();
  await app.reaches("empty");
  await expect(app.problems()).toHaveCount(0);
  await expect(page.locator(".badge:visible")).toHaveCount(0);
});
