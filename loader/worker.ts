// Starts the worker's core, and fetches its parts when it asks for them.

import { startCore } from "./core";
import { PARTS } from "./parts";

/** From the glue of wasm-bindgen, which stands before this script. */
declare const wasm_bindgen: (options: { module_or_path: string }) => Promise<WebAssembly.Exports>;

const RETRY_MS = 1500;

function fetchNow(name: string): WebAssembly.Module | undefined {
  const request = new XMLHttpRequest();
  request.open("GET", name, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
    return new WebAssembly.Module(request.response);
  } catch {
    return undefined;
  }
}

function sleep(milliseconds: number): void {
  const { buffer } = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  Atomics.wait(new Int32Array(buffer), 0, 0, milliseconds);
}

/** Giving up would cost the document. So it tells the page that it is stalled, and tries until it gets through. */
function fetchPart(index: number): WebAssembly.Module {
  for (let tries = 0; ; tries++) {
    const part = fetchNow(`${PARTS[index]}.wasm`);
    if (part && tries > 0) postMessage(false);
    if (part) return part;
    if (tries === 0) postMessage(true);
    sleep(RETRY_MS);
  }
}

wasm_bindgen({ module_or_path: "worker_bg.wasm" })
  .then((core) => startCore(core, fetchPart))
  // A rejection would not reach the page, as an error does.
  .catch(reportError);
