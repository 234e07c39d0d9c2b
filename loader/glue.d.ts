/** The glue that wasm-bindgen writes for the page. */
declare module "graphloupe-page" {
  export default function start(options: { module_or_path: ArrayBuffer | string }): Promise<WebAssembly.Exports>;
}
