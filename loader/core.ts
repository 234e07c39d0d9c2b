// Starts a core that `scripts/split/` has written, and gives it the means to add its parts.

/** The module of `scripts/split/write.ts`, which the build puts here. */
declare const FETCH_ADAPTER: number[];

/** A part is wanted in the middle of a call, so `fetchNow` cannot return to the event loop. */
export function startCore(core: WebAssembly.Exports, fetchNow: (part: number) => WebAssembly.Module): void {
  const fetch = (part: number): unknown => new WebAssembly.Instance(fetchNow(part), { core });
  const adapter = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(FETCH_ADAPTER)), {
    loader: { fetch },
  });
  (core.entries as WebAssembly.Table).set(0, adapter.exports.fetch);
  (core.start as () => void)();
}
