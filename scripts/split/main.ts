// Splits the worker that has been built in the current folder into a core and the parts that it fetches on first use.
// `docs/architecture.md` says how. It also takes the names out of the page, which has no parts.

import { readFileSync, writeFileSync } from "node:fs";
import { PARTS } from "../../loader/parts";
import { plan } from "./plan";
import { type Program, readProgram } from "./program";
import { RULES } from "./rules";
import { FETCH_ADAPTER, Writer } from "./write";

const read = (name: string): Program => readProgram(new Uint8Array(readFileSync(name)));

function write(name: string, module: Uint8Array<ArrayBuffer>): void {
  // This throws, and says why, if it is not valid.
  new WebAssembly.Module(module);
  writeFileSync(name, module);
}

const whole = (program: Program): Uint8Array<ArrayBuffer> => new Writer(program, plan(program, [])).core();

const worker = read("worker_bg.wasm");
const split = plan(
  worker,
  PARTS.map((name) => RULES[name]),
);
const writer = new Writer(worker, split);
for (const [index, part] of split.parts.entries()) write(`${PARTS[index]}.wasm`, writer.part(part));
write("worker_bg.wasm", writer.core());
write("whole_worker.wasm", whole(worker));
write("fetch_adapter.wasm", FETCH_ADAPTER);
write("page_bg.wasm", whole(read("page_bg.wasm")));
