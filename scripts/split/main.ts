// Splits the page and the worker that have been built in the current folder, each into a core and the parts that it
// fetches later. `docs/architecture.md` says how.

import { readFileSync, writeFileSync } from "node:fs";
import { PARTS } from "../../loader/parts";
import { plan } from "./plan";
import { readProgram } from "./program";
import { PAGE_REST, RULES, type Rule, UNUSED_EXPORTS } from "./rules";
import { FETCH_ADAPTER, Writer } from "./write";

function write(name: string, module: Uint8Array<ArrayBuffer>): void {
  // This throws, and says why, if it is not valid.
  new WebAssembly.Module(module);
  writeFileSync(`${name}.wasm`, module);
}

function split(name: string, parts: Map<string, Rule>): void {
  const program = readProgram(new Uint8Array(readFileSync(`${name}_bg.wasm`)));
  program.exports = program.exports.filter((entry) => !UNUSED_EXPORTS.test(entry.name));
  const pieces = plan(program, [...parts.values()]);
  const [writer, names] = [new Writer(program, pieces), [...parts.keys()]];
  for (const [index, part] of pieces.parts.entries()) write(`${names[index]}`, writer.part(part));
  write(`${name}_bg`, writer.core());
  write(`whole_${name}`, new Writer(program, plan(program, [])).core());
}

split("worker", new Map(PARTS.map((name) => [name, RULES[name]])));
split("page", new Map([["page_rest", PAGE_REST]]));
write("fetch_adapter", FETCH_ADAPTER);
