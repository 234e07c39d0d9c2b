// The page in the Firefox that users have.

import type { Page } from "puppeteer-core";
import { expect, launchFirefox, test } from "./support";

const textOf = (page: Page, selector: string) =>
  expect.poll(() => page.evaluate((selector) => document.querySelector(selector)?.textContent ?? "", selector));
const press = (page: Page, label: string) => page.locator(`button::-p-text(${label})`).click();

test("the main flow works in Firefox", async ({ app: { address } }) => {
  const browser = await launchFirefox();
  const errors = [];
  const newProfile = async (link: string) => {
    const page = await (await browser.createBrowserContext()).newPage();
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(link);
    return page;
  };
  try {
    const page = await newProfile(address);
    await page.waitForSelector("header");
    await (await page.$("input[type=file]")).uploadFile("samples/broken.hlo");
    await page.waitForSelector("body[data-state=ready] .cm-lintRange-error");
    const verdict = await page.$eval("header [role=status] b", (status) => status.textContent);
    await press(page, "Change to");
    await textOf(page, "header [role=status] b").not.toBe(verdict);
    await page.waitForSelector("body[data-state=ready]");

    await press(page, "Order");
    await page.locator("#order-2").click();
    const name = await page.$eval("#order-2 .name", (row) => row.textContent);
    await textOf(page, "aside h2").toBe(name);
    await textOf(page, ".spoken").toContain(name);

    await press(page, "Share");
    await textOf(page, "dialog [role=status]").toContain("characters");
    const visitor = await newProfile(await page.$eval(".link-row input", (field) => field.value));
    await textOf(visitor, "aside h2").toBe(name);
    await textOf(visitor, ".cm-content").toBe(await page.$eval(".cm-content", (source) => source.textContent));
    await visitor.waitForSelector("body[data-state=ready]");
    const colours = await visitor.$eval("canvas[role=application]", (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return new Set(new Uint32Array(data.buffer)).size;
    });
    expect(colours).toBeGreaterThan(20);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
