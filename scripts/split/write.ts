// Writes the modules of a plan. They share one memory, and a new table in which each part enters its functions.
// The first slot of that table is for the function that fetches a part, which `loader/core.ts` puts there.

import { ExternalKind as Kind, OperatorCode as Op, SectionCode as Section } from "wasmparser";
import { type Bytes, extended, list, moduleOf, signed, sized, text, unsigned } from "./encoding";
import type { Part, Plan } from "./plan";
import { calleesOf, type Export, type Func, type Program, type Segment } from "./program";

const FUNCREF = 0x70;
const EMPTY_BLOCK = 0x40;
/** `(i32) -> ()`. */
const FETCH_TYPE = [0x60, 1, 0x7f, 0];
/** Zeros compress to less than the header of another segment. */
const MAX_GAP = 256;

const constant = (value: number): Bytes => [Op.i32_const, signed(value)];
const valueType = ({ code }: { code: number }): number => code & 0x7f;

export class Writer {
  private readonly slots = new Map<Func, { slot: number; part: number }>();
  /** The functions of the core, with the stubs, by their indices. */
  private readonly inCore: Map<Func, number>;
  private readonly exports: Export[];
  /** From the end of each segment to the start of the next. */
  private readonly neighbours: Map<number, number | undefined>;

  constructor(
    private readonly program: Program,
    private readonly plan: Plan,
  ) {
    const entries = plan.parts.flatMap(({ entries }, part) => entries.map((func) => ({ func, part })));
    for (const { func, part } of entries) {
      if (!this.slots.has(func)) this.slots.set(func, { slot: this.slots.size + 1, part });
    }
    const segments = program.segments.toSorted((a, b) => a.address - b.address);
    this.neighbours = new Map(
      segments.map(({ address, bytes }, at) => [address + bytes.length, segments[at + 1]?.address]),
    );
    this.exports = plan.parts.length > 0 ? program.exports.flatMap(withStartPutOff) : program.exports;
    const exported = this.exports.flatMap(({ target }) => (typeof target === "number" ? [] : target));
    this.inCore = indexed([
      ...new Set([...program.imported, ...plan.core.functions, ...this.slots.keys(), ...exported]),
    ]);
  }

  core(): Uint8Array<ArrayBuffer> {
    const { sections, imported, pointedTo } = this.program;
    const defined = [...this.inCore.keys()].slice(imported.length);
    const shared = [...new Set(this.plan.parts.flatMap((part) => this.importsOf(part)))];
    const exported = [
      ...this.exports,
      ...shared.map((func) => ({ name: this.exportName(func), kind: Kind.Function, target: func })),
      ...(this.plan.parts.length > 0 ? this.state() : []),
    ];
    const index = (target: Func | number): Bytes =>
      unsigned(typeof target === "number" ? target : indexIn(this.inCore, target));
    const kept = (id: Section): [Section, Bytes] => [id, extended(sections.get(id), [])];
    return moduleOf([
      [Section.Type, extended(sections.get(Section.Type), [FETCH_TYPE])],
      kept(Section.Import),
      [Section.Function, list(defined.map((func) => unsigned(func.type)))],
      [Section.Table, extended(sections.get(Section.Table), [[FUNCREF, 0, unsigned(this.slots.size + 1)]])],
      kept(Section.Memory),
      kept(Section.Global),
      [Section.Export, list(exported.map(({ name, kind, target }) => [text(name), kind, index(target)]))],
      [Section.Element, list([[0, constant(1), Op.end, list(pointedTo.map(index))]])],
      [Section.Code, list(defined.map((func) => this.stub(func) ?? body(func, this.inCore)))],
      [Section.Data, data(this.plan.core.segments, (from, to) => to - from <= MAX_GAP)],
    ]);
  }

  part(part: Part): Uint8Array<ArrayBuffer> {
    const [imported, defined] = [this.importsOf(part), part.functions];
    const indices = indexed([...imported, ...defined]);
    const imports = [
      ...imported.map((func) => ({ name: this.exportName(func), kind: Kind.Function, type: unsigned(func.type) })),
      ...this.state(),
    ];
    const runs: { first: number; entries: Bytes[] }[] = [];
    for (const [func, { slot }] of [...this.slots].filter(([func]) => part.entries.includes(func))) {
      const [last, entry] = [runs.at(-1), unsigned(indexIn(indices, func))];
      if (last && last.first + last.entries.length === slot) last.entries.push(entry);
      else runs.push({ first: slot, entries: [entry] });
    }
    const table = this.program.tables.length;
    return moduleOf([
      [Section.Type, extended(this.program.sections.get(Section.Type), [])],
      [Section.Import, list(imports.map(({ name, kind, type }) => [text("core"), text(name), kind, type]))],
      [Section.Function, list(defined.map((func) => unsigned(func.type)))],
      [Section.Element, list(runs.map(({ first, entries }) => [2, table, constant(first), Op.end, 0, list(entries)]))],
      [Section.Code, list(defined.map((func) => body(func, indices)))],
      // Zeros must not be written over the data of another module.
      [Section.Data, data(part.segments, (from, to) => this.neighbours.get(from) === to)],
    ]);
  }

  /** What every part shares with the core, at the same indices. */
  private state(): { name: string; kind: Kind; target: number; type: Bytes }[] {
    const { tables, globals } = this.program;
    return [
      { name: "heap", kind: Kind.Memory, target: 0, type: [0, 0] },
      ...tables.map(({ elementType }, target) => {
        return { name: `table${target}`, kind: Kind.Table, target, type: [valueType(elementType), 0, 0] };
      }),
      { name: "entries", kind: Kind.Table, target: tables.length, type: [FUNCREF, 0, 0] },
      ...globals.map(({ type: { contentType, mutability } }, target) => {
        return { name: `global${target}`, kind: Kind.Global, target, type: [valueType(contentType), mutability] };
      }),
    ];
  }

  private importsOf({ functions }: Part): Func[] {
    const [callees, own] = [new Set(functions.flatMap(calleesOf)), new Set(functions)];
    return [...this.inCore.keys()].filter((func) => callees.has(func) && !own.has(func));
  }

  private exportName(func: Func): string {
    return String(indexIn(this.inCore, func));
  }

  /** Fetches the function's part if its slot is empty, and then calls what is in the slot. */
  private stub(func: Func): Bytes | undefined {
    const entry = this.slots.get(func);
    if (!entry) return undefined;
    const { tables, parameterCounts } = this.program;
    const call = (slot: number, type: number): Bytes => [
      constant(slot),
      Op.call_indirect,
      unsigned(type),
      tables.length,
    ];
    return sized([
      list([]),
      [constant(entry.slot), Op.table_get, tables.length, Op.ref_is_null],
      [Op.if, EMPTY_BLOCK, constant(entry.part), call(0, parameterCounts.length), Op.end],
      Array.from({ length: parameterCounts[func.type] ?? 0 }, (_, local) => [Op.local_get, unsigned(local)]),
      [call(entry.slot, func.type), Op.end],
    ]);
  }
}

/** A table takes only functions of WebAssembly. This module turns the one that it imports into such a function. */
export const FETCH_ADAPTER = moduleOf([
  [Section.Type, list([FETCH_TYPE])],
  [Section.Import, list([[text("loader"), text("fetch"), Kind.Function, 0]])],
  [Section.Export, list([[text("fetch"), Kind.Function, 0]])],
]);

/** The glue of wasm-bindgen would start the program before it can fetch a part. So the loader does, through `start`. */
function withStartPutOff(entry: Export): Export[] {
  if (entry.name !== "__wbindgen_start" || typeof entry.target === "number") return [entry];
  const idle = { ...entry.target, code: [Uint8Array.of(0, Op.end)] };
  return [
    { ...entry, name: "start" },
    { ...entry, target: idle },
  ];
}

const indexed = (functions: Func[]): Map<Func, number> => new Map(functions.map((func, index) => [func, index]));

function indexIn(indices: Map<Func, number>, func: Func): number {
  const index = indices.get(func);
  if (index === undefined) throw new Error(`${func.name} is called, but is in no module`);
  return index;
}

const body = (func: Func, indices: Map<Func, number>): Bytes =>
  sized(func.code.map((piece) => ("name" in piece ? unsigned(indexIn(indices, piece)) : piece)));

function data(segments: Segment[], mayFill: (from: number, to: number) => boolean): Bytes {
  const runs: { start: number; end: number; content: Bytes[] }[] = [];
  for (const { address, bytes } of segments.toSorted((a, b) => a.address - b.address)) {
    const last = runs.at(-1);
    if (last && mayFill(last.end, address)) {
      last.content.push(new Uint8Array(address - last.end), bytes);
      last.end = address + bytes.length;
    } else {
      runs.push({ start: address, end: address + bytes.length, content: [bytes] });
    }
  }
  return list(runs.map(({ start, content }) => [0, constant(start), Op.end, sized(content)]));
}
