// Decides which functions and tables go into the core, and which into each part.

import { isUtf8 } from "node:buffer";
import { calleesOf, type Func, type Program, type Segment } from "./program";
import { IN_CORE, type Rule, UNUSED_DATA } from "./rules";

export interface Piece {
  functions: Set<Func>;
  segments: Segment[];
}

export interface Part extends Piece {
  /** The core has a stub for each of these, which fetches the part. */
  entries: Func[];
}

export interface Plan {
  core: Piece;
  parts: Part[];
}

/** In bytes. The linker merges equal functions, so the name of a small one says little about who uses it. */
const MIN_ENTRY = 200;
const MIN_TABLE = 2000;
/** Code that reads a text names an address among so many of its first bytes. */
const NEAR = 256;

/** A function that several parts need, and the core does not, is copied into each. */
export function plan(program: Program, rules: Rule[]): Plan {
  const pointedTo = new Set(program.pointedTo);
  const partCalled = (func: Func): number =>
    func.size < MIN_ENTRY ? -1 : rules.findIndex((rule) => rule.called?.test(func.name));
  const partOf = (func: Func): number => {
    const starts = (rule: Rule): boolean => pointedTo.has(func) && Boolean(rule.pointedTo?.test(func.name));
    return partCalled(func) >= 0 || IN_CORE.test(func.name) ? partCalled(func) : rules.findIndex(starts);
  };
  const exported = program.exports.flatMap(({ target }) => (typeof target === "number" ? [] : target));
  const roots = [...exported, ...program.pointedTo.filter((func) => partOf(func) < 0 || isTrivial(func))];
  const core = reachedFrom([...program.imported, ...roots], (func) => partCalled(func) < 0);

  const parts = rules.map((_, index): Part => {
    const entries = program.defined.filter((func) => partOf(func) === index && !core.has(func));
    const isOwn = (func: Func): boolean => !core.has(func) && [-1, index].includes(partCalled(func));
    return { entries, functions: reachedFrom(entries, isOwn), segments: [] };
  });
  const segments = program.segments.filter((segment) => !UNUSED_DATA.test(segment.name));
  for (const table of segments.filter(({ bytes }) => bytes.length >= MIN_TABLE && isUtf8(bytes))) {
    const isNear = (address: number): boolean => address >= table.address && address < table.address + NEAR;
    const reads = (functions: Set<Func>): boolean => [...functions].some((func) => func.constants.some(isNear));
    if (reads(core) || segments.some((segment) => wordsOf(segment).includes(table.address))) continue;
    for (const part of parts.filter(({ functions }) => reads(functions))) part.segments.push(table);
  }
  const isMoved = (segment: Segment): boolean => parts.some((part) => part.segments.includes(segment));
  return { core: { functions: core, segments: segments.filter((segment) => !isMoved(segment)) }, parts };
}

const isTrivial = (func: Func): boolean => func.size < MIN_ENTRY && calleesOf(func).length === 0;

function reachedFrom(roots: Func[], isFollowed: (callee: Func) => boolean): Set<Func> {
  const reached = new Set(roots);
  for (const func of reached) for (const callee of calleesOf(func).filter(isFollowed)) reached.add(callee);
  return reached;
}

/** Those that could be pointers. */
function wordsOf({ address, bytes }: Segment): Uint32Array {
  const aligned = bytes.subarray(-address & 3);
  const padded = new Uint8Array(Math.ceil(aligned.length / 4) * 4);
  padded.set(aligned);
  return new Uint32Array(padded.buffer);
}
