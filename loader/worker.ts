// Starts the worker's core, and gives it the means to fetch its parts.

import { PARTS } from "./parts";

/** From the glue of wasm-bindgen, which stands before this script. */
declare const wasm_bindgen: (options: { module_or_path: string }) => Promise<WebAssembly.Exports>;
/** The module of `scripts/split/write.ts`, which the build puts here. */
declare const FETCH_ADAPTER: number[];

const RETRY_MS = 1500;

/** A part is wanted in the middle of a call, so this cannot return to the event loop. */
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

async function start(): Promise<void> {
  const core = await wasm_bindgen({ module_or_path: "worker_bg.wasm" });
  const fetch = (index: number): unknown => new WebAssembly.Instance(fetchPart(index), { core });
  const adapter = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(FETCH_ADAPTER)), {
    loader: { fetch },
  });
  (core.entries as WebAssembly.Table).set(0, adapter.exports.fetch);
}

// A rejection would not reach the page, as an error does.
start().catch(reportError);
