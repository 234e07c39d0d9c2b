// Prints figures for `docs/performance.md`.
// Usage: HLO=module.hlo LARGE=graph.pbtxt npx playwright test --config benches

import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { chain } from "../tests/browser/graphs";
import { type App, expect, test } from "../tests/browser/support";

const RUNS = 5;
const LARGE = process.env.LARGE ?? "samples/convnet.json";
const median = (values: number[]): number => Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN);

/** Milliseconds from the next `event` to the first frame in which `selector` matches. */
async function time(page: Page, event: string, selector: string, act: () => Promise<unknown>): Promise<number> {
  const clock = await page.evaluateHandle(
    ({ event, selector }) => {
      const run = async (): Promise<number> => {
        await new Promise((started) => addEventListener(event, started, { capture: true, once: true }));
        const start = performance.now();
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector(selector));
        return performance.now() - start;
      };
      return { elapsed: run() };
    },
    { event, selector },
  );
  await act();
  return clock.evaluate(({ elapsed }) => elapsed);
}

/** In a new page. Two files open as a comparison. */
async function timeToOpen({ page, address }: App, files: string[]): Promise<number> {
  await page.goto("about:blank");
  await page.goto(address);
  await page.waitForTimeout(1000);
  return time(page, "input", "[data-state=ready]", () => page.setInputFiles("input[type=file]", files));
}

const sourceIsFilled = (app: App): Promise<void> => expect(app.button("Extract…")).toBeEnabled({ timeout: 60_000 });

/** The median time between frames, with a turn of the wheel in each. With Ctrl it zooms, and without it pans. */
async function frameTime(app: App, ctrlKey: boolean): Promise<number> {
  const frames = await app.canvas().evaluate(async (canvas, ctrlKey) => {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    const middle = { clientX: x + width / 2, clientY: y + height / 2 };
    const times = [];
    for (let frame = 0; frame < 120; frame++) {
      const start = performance.now();
      canvas.dispatchEvent(new WheelEvent("wheel", { ...middle, ctrlKey, deltaY: frame < 60 ? -6 : 6 }));
      await new Promise(requestAnimationFrame);
      times.push(performance.now() - start);
    }
    return times;
  }, ctrlKey);
  return median(frames);
}

test("a search and a comparison beside opening the file", async ({ app, page }) => {
  const renamed = join(tmpdir(), "renamed-graph");
  writeFileSync(renamed, readFileSync(LARGE, "utf8").replaceAll("gradients/", "backward/"));
  const times = new Map<string, number[]>();
  const note = (what: string, time: number): unknown => times.set(what, [...(times.get(what) ?? []), time]);
  for (let run = 0; run < RUNS; run++) {
    note("open", await timeToOpen(app, [LARGE]));
    await sourceIsFilled(app);
    const box = page.getByRole("combobox", { name: "Search" });
    for (const query of [
      "attnquery",
      "op:MatMul shape:[*,256]",
      "op:Transpose > op:Reshape",
      "/ias$/",
      "attr:transpose_a=true",
      "attr:T=float*",
    ]) {
      await box.fill("");
      await page.waitForTimeout(300);
      note(query, await time(page, "input", ".search output:not(:empty)", () => box.fill(query)));
    }
    note("open both and compare", await timeToOpen(app, [LARGE, renamed]));
    await expect(page.getByRole("region", { name: "Comparison" })).toContainText("No differences");
  }
  console.table([...times].map(([what, runs]) => ({ what, ms: median(runs) })));
});

test("panning and zooming a flat drawing beside a small one", async ({ app, page }) => {
  const small = join(tmpdir(), "small-graph");
  writeFileSync(small, chain(100));
  for (const file of [small, LARGE]) {
    await timeToOpen(app, [file]);
    await sourceIsFilled(app);
    const layout = await time(page, "click", "[data-state=ready] .tools [aria-pressed=true]", () =>
      app.button("Flat").click(),
    );
    for (const view of [app.button("Fit to view"), page.getByTitle("Actual size")]) {
      await view.click();
      const zoom = await page.getByTitle("Actual size").textContent();
      console.log(file, {
        layout: Math.round(layout),
        zoom,
        panning: await frameTime(app, false),
        zooming: await frameTime(app, true),
      });
    }
  }
});

test("a key press beside opening the file", async ({ app, page }) => {
  const times = { opening: [] as number[], "one key": [] as number[], "the last of many": [] as number[] };
  for (let run = 0; run < 2 * RUNS; run++) {
    times.opening.push(await timeToOpen(app, [process.env.HLO ?? "samples/attention.hlo"]));
    await sourceIsFilled(app);
    await app.source().press("ControlOrMeta+End");
    await page.waitForTimeout(2000);
    // The pause differs from run to run, so that the last key meets a check at each of its stages.
    if (run % 2) await page.keyboard.type("      ", { delay: 60 * run });
    const toError = await time(page, "keydown", ".problem.error", () => page.keyboard.press("}"));
    times[run % 2 ? "the last of many" : "one key"].push(toError);
    await app.reaches("ready");
    await page.waitForTimeout(1500);
  }
  console.table(
    Object.entries(times).map(([what, runs]) => ({ what, ms: median(runs), most: median([Math.max(...runs)]) })),
  );
});
