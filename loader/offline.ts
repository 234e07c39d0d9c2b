// The service worker. It keeps one whole build of the site, so that the page opens without a network.

/** The build's folder, and its files from the site's root. `scripts/seal_site.sh` puts them here. */
declare const BUILD: { folder: string; files: string[] };
declare const self: EventTarget & { registration: { scope: string }; skipWaiting(): Promise<void> };

interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

/** A server that answers within this time decides which build opens. So a local one always does. */
const PATIENCE_MS = 300;
/** Tabs of the last build may still be open, and fetch its parts. */
const KEPT_BUILDS = 2;

const { scope } = self.registration;
const cacheName = `${scope}${BUILD.folder}`;
const on = (type: string, listener: (event: WorkerEvent) => void): void =>
  self.addEventListener(type, listener as EventListener);

async function keepBuild(): Promise<void> {
  const page = await fetch(scope, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(`${BUILD.folder}/`)) throw new Error("the site is being updated");
  const cache = await caches.open(cacheName);
  await cache.addAll(BUILD.files);
  await cache.put(scope, page);
  await self.skipWaiting();
}

async function dropOldBuilds(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${scope}app-`) && name !== cacheName);
  await Promise.all([...others, cacheName].slice(0, -KEPT_BUILDS).map((name) => caches.delete(name)));
}

async function openPage(request: Request): Promise<Response> {
  const [served, kept] = [fetch(request), await caches.match(scope, { cacheName })];
  if (!kept) return served;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([served.then((response) => (response.status < 500 ? response : kept)).catch(() => kept), late]);
}

/** A build's folder is named after its content, so whichever cache has a file has the right one. */
const partOfBuild = async (request: Request): Promise<Response> => (await caches.match(request)) ?? fetch(request);

const sample = (request: Request): Promise<Response> => fetch(request).catch(() => partOfBuild(request));

on("install", (event) => event.waitUntil(keepBuild()));
on("activate", (event) => event.waitUntil(dropOldBuilds()));
on("fetch", (event) => {
  const { url, mode } = event.request;
  const path = url.startsWith(scope) ? url.slice(scope.length).replace(/[?#].*/, "") : undefined;
  if (mode === "navigate" && (path === "" || path === "index.html")) event.respondWith(openPage(event.request));
  else if (path?.startsWith("app-")) event.respondWith(partOfBuild(event.request));
  else if (path?.startsWith("samples/")) event.respondWith(sample(event.request));
});

export {};
