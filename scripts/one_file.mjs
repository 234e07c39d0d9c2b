// Writes `one_file.html`: the page that has been built in the current folder, with all its parts inside. A graph is
// added by appending to it, so it has no closing tags.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync, transformSync } from "esbuild";

const text = (name) => readFileSync(name, "utf8");
const packed = (name) => gzipSync(readFileSync(name), { level: 9 }).toString("base64");

// esbuild writes `</script` in a way that does not end an inline script.
const editor = transformSync(text("editor.js"), { minify: true }).code;
const loader = buildSync({
  entryPoints: [fileURLToPath(new URL("../loader/one_file.ts", import.meta.url))],
  alias: { "graphloupe-page": "./page.js" },
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  format: "esm",
  write: false,
}).outputFiles[0].text;

const hashes = [editor, loader].map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`);
const policy = `default-src 'none'; script-src ${hashes.join(" ")} 'wasm-unsafe-eval'; worker-src blob:;
  style-src 'unsafe-inline'; img-src data:; connect-src blob: http: https:; base-uri 'none'; form-action 'none'`;
const parts = ["whole_page.wasm", "whole_worker.wasm", "worker.js"];

writeFileSync(
  "one_file.html",
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>graphloupe</title>
<link rel="icon" href="data:image/svg+xml;base64,${readFileSync("icon.svg", "base64")}">
<style>${text("main.css")}</style>
<body data-state="empty">
<input id="file" type="file" multiple hidden>
<noscript>graphloupe runs in the browser, and needs JavaScript and WebAssembly.</noscript>
<script>${editor}</script>
<script type="module">${loader}</script>
${parts.map((name) => `<script type="text/plain" id="${name}">${packed(name)}</script>`).join("\n")}
`,
);
