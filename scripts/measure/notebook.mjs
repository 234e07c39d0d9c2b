// Runs `graphloupe.show` in a real JupyterLab, and selects a node in what it draws.
//
// Usage: node scripts/measure/notebook.mjs VENV [PICTURE.png], where VENV has the wheel, jax and jupyterlab.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { chromium, expect as hasty } from "@playwright/test";

const SOURCE = `import graphloupe, jax, jax.numpy as jnp

def loss(weights, x):
    with jax.named_scope("layers"):
        return jax.lax.scan(lambda h, w: (jnp.tanh(h @ w), None), x, weights)[0].sum()

graphloupe.show(jax.jit(jax.grad(loss)).lower(jnp.ones((12, 64, 64)), jnp.ones((8, 64))))`;

const expect = hasty.configure({ timeout: 90_000 });
const [venv, picture] = process.argv.slice(2);
const [folder, token] = [mkdtempSync(join(tmpdir(), "graphloupe-")), randomUUID()];
const notebook = join(folder, "model.ipynb");
const cell = { id: "a", cell_type: "code", source: SOURCE, metadata: {}, outputs: [], execution_count: null };
const metadata = { kernelspec: { name: "python3", display_name: "Python 3" } };
writeFileSync(notebook, JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells: [cell] }));

const flags = ["--no-browser", "--ip=127.0.0.1", `--IdentityProvider.token=${token}`];
const quiet = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"];
const asRoot = process.getuid?.() === 0 ? ["--allow-root"] : [];
const server = spawn(resolve(venv, "bin/jupyter-lab"), [...flags, ...quiet, ...asRoot], { cwd: folder });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
try {
  const origin = await new Promise((found) =>
    server.stderr.on("data", (text) =>
      String(text)
        .match(/http:\/\/127.0.0.1:\d+/)
        ?.forEach(found),
    ),
  );
  const page = await browser.newPage({ viewport: { width: 1600, height: 1100 } });
  await page.goto(`${origin}/lab/tree/model.ipynb?token=${token}`);
  await expect(page.getByText("| Idle")).toBeVisible();
  await page.locator(".jp-Cell .cm-content").first().click();
  await page.keyboard.press("Control+Enter");
  const frame = page.frameLocator("iframe[title=graphloupe]");
  await expect(frame.locator("body")).toHaveAttribute("data-state", "ready");
  const drawing = frame.getByRole("application", { name: "Drawing" });
  await drawing.press("ArrowDown");
  await expect(frame.getByRole("button", { name: "Clear the selection" })).toBeVisible();
  await expect(frame.getByRole("alert")).toHaveCount(0);
  console.log("selected:", await frame.locator("aside h2").textContent());
  if (picture) await page.screenshot({ path: picture });
  await page.locator(".jp-Cell .cm-content").first().click();
  await page.keyboard.press("Control+s");
  await expect.poll(() => statSync(notebook).size).toBeGreaterThan(100_000);
  console.log("bytes in the saved notebook:", statSync(notebook).size);
} finally {
  await browser.close();
  server.kill();
}
