// Starts the page of a site. What the first picture needs is fetched at once, and the rest after it.

import start from "graphloupe-page";
import { startCore } from "./core";
import { DeferredEditor } from "./deferred_editor";
import { partsOfLink } from "./guess";
import { fetchRest, fetchRestNow } from "./page_rest";

const beside = (name: string): string => new URL(name, import.meta.url).href;

/** Fills the browser's cache, where the worker will look. If this fails, the worker says so. */
function prefetch(name: string): void {
  fetch(beside(name))
    .then((response) => response.arrayBuffer())
    .catch(() => undefined);
}

/** Until the page shows a graph or its start page, or has given up. */
function settled(): Promise<void> {
  return new Promise((resolve) => {
    const look = (): void => {
      if (document.body.dataset.state === "busy" && !document.querySelector(".notice")) setTimeout(look, 20);
      else resolve();
    };
    setTimeout(look);
  });
}

prefetch("start_worker.js");
prefetch("worker_bg.wasm");
partsOfLink(location.hash).then((parts) => parts.map((part) => prefetch(`${part}.wasm`)));

Object.assign(globalThis, { graphloupeEditor: { Editor: DeferredEditor } });
const rest = beside("page_rest.wasm");
// Only a first link is worth the haste. Otherwise the browser has the rest, or the start page needs it.
const earlyRest = !location.hash || navigator.serviceWorker?.controller ? fetchRest(rest) : undefined;
const core = await start({ module_or_path: beside("page_bg.wasm") });
if (earlyRest) await WebAssembly.instantiate(await earlyRest, { core });
startCore(core, () => fetchRestNow(rest));
await settled();
prefetch("editor.js");
if (!earlyRest) await WebAssembly.instantiate(await fetchRest(rest), { core });
await DeferredEditor.fetch(beside("editor.js"));
// A page that is not served securely has none, and works all the same.
navigator.serviceWorker?.register("offline.js").catch(() => undefined);
