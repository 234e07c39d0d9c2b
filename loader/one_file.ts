// Starts the page from the parts that `scripts/one_file.mjs` has packed into it.

import start from "graphloupe-page";

/** It also runs in the worker, as text, so it must refer to nothing else here. */
function unpacked(packed: string): Promise<ArrayBuffer> {
  const characters = atob(packed);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const textOf = (id: string): string => document.getElementById(id)?.textContent ?? "";

/** Tells the page where to find one of its parts. */
function offer(name: string, content: BlobPart[], type: string): void {
  const meta = Object.assign(document.createElement("meta"), { name });
  meta.content = URL.createObjectURL(new Blob(content, { type }));
  document.head.append(meta);
}

/** A reload returns to the draft that was open, unless the file has been written anew with another graph. */
function forgetOtherGraph(): void {
  // The end of a link is its checksum.
  const mark = textOf("graph").slice(-16);
  try {
    if (sessionStorage.getItem("graphloupe.embedded") !== mark) history.replaceState(null, "");
    sessionStorage.setItem("graphloupe.embedded", mark);
  } catch {
    // Where storage is blocked, there is no draft to return to.
  }
}

const blank = document.documentElement.cloneNode(true) as HTMLElement;
blank.querySelector("#graph")?.remove();
offer("one-file", ["<!doctype html>", blank.outerHTML.replace(/<\/body><\/html>$/, "")], "text/html");

const startWorker = `(${unpacked})("${textOf("whole_worker.wasm")}")
  .then((module_or_path) => wasm_bindgen({ module_or_path })).catch(reportError);`;
offer("worker", [await unpacked(textOf("worker.js")), ";\n", startWorker], "text/javascript");

forgetOtherGraph();
await start({ module_or_path: await unpacked(textOf("whole_page.wasm")) });
