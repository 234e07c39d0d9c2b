// What each function and each piece of data leads to, besides by calls.

import { Cursor } from "./encoding";
import { calleesOf, type Func, type Program, type Segment } from "./program";

export type Item = Func | Segment;

export const isFunc = (item: Item): item is Func => "code" in item;

const SYMBOL_TABLE = 8;
const [DATA_SYMBOL, SECTION_SYMBOL] = [1, 3];
const [UNDEFINED, NAMED] = [0x10, 0x40];
/** Kinds of relocation. Addresses and offsets have an addend. */
const SLOT_IN_CODE = 1;
const ADDRESSES = [3, 4, 5];
const OFFSETS = [8, 9];

/**
 * No reference to data is missed, since a miss would leave the data out. One to a function may be, since the
 * core has a stub for each function that it lacks.
 */
export function references(program: Program): Map<Item, Item[]> {
  const { targets, slotsInCode } = readRelocations(program);
  const dataAt = (numbers: number[]): Item[] => numbers.flatMap((number) => targets.get(number) ?? []);
  const functionsAt = (slots: number[]): Func[] => slots.flatMap((slot) => program.pointedTo[slot - 1] ?? []);
  const ofFunc = (func: Func): Item[] => [
    ...calleesOf(func),
    ...dataAt(func.constants),
    ...functionsAt(func.constants.filter((slot) => slot <= slotsInCode)),
  ];
  const ofSegment = (segment: Segment): Item[] => [...dataAt(wordsOf(segment)), ...functionsAt(methodsOf(segment))];
  return new Map<Item, Item[]>([
    ...[...program.imported, ...program.defined].map((func): [Item, Item[]] => [func, ofFunc(func)]),
    ...program.segments.map((segment): [Item, Item[]] => [segment, ofSegment(segment)]),
  ]);
}

interface Relocations {
  /** Each address that the linker wrote, with the data that it stands for. It may lie outside that, as for `t[i - 1]`. */
  targets: Map<number, Segment[]>;
  /** How many functions the code points to. They come first in the table, before those that only data points to. */
  slotsInCode: number;
}

function readRelocations({ custom, segments }: Program): Relocations {
  const section = (name: string): Cursor => {
    const content = custom.get(name);
    if (!content) throw new Error(`there is no ${name} section; link with --emit-relocs`);
    const cursor = new Cursor(content);
    // A version, or the index of the section that it is about.
    cursor.number();
    return cursor;
  };
  const table = new Map(section("linking").tagged()).get(SYMBOL_TABLE) ?? new Uint8Array();
  const symbols = new Cursor(table).list((cursor) => {
    const [kind, flags] = [cursor.number(), cursor.number()];
    if (kind === DATA_SYMBOL) {
      cursor.text();
      if (flags & UNDEFINED) return undefined;
      const [segment, offset] = [segments[cursor.number()], cursor.number(), cursor.number()];
      return segment && { segment, offset };
    }
    cursor.number();
    if (kind !== SECTION_SYMBOL && (!(flags & UNDEFINED) || flags & NAMED)) cursor.text();
    return undefined;
  });

  const [targets, pointedToByCode] = [new Map<number, Segment[]>(), new Set<number>()];
  const relocation = (cursor: Cursor): void => {
    const [kind, , index] = [cursor.number(), cursor.number(), cursor.number()];
    const symbol = symbols[index];
    if (kind === SLOT_IN_CODE) pointedToByCode.add(index);
    const addend = [...ADDRESSES, ...OFFSETS].includes(kind) ? cursor.signed() : 0;
    if (!symbol || !ADDRESSES.includes(kind)) return;
    const address = (symbol.segment.address + symbol.offset + addend) | 0;
    targets.set(address, [...new Set([...(targets.get(address) ?? []), symbol.segment])]);
  };
  for (const name of ["reloc.CODE", "reloc.DATA"]) section(name).list(relocation);
  return { targets, slotsInCode: pointedToByCode.size };
}

/** Those that could be pointers. */
function wordsOf({ address, bytes }: Segment): number[] {
  const aligned = bytes.subarray(-address & 3);
  const padded = new Uint8Array(Math.ceil(aligned.length / 4) * 4);
  padded.set(aligned);
  return [...new Int32Array(padded.buffer)];
}

/** The slots in the function table that a vtable names. It holds a destructor, a size, an alignment, and methods. */
function methodsOf(segment: Segment): number[] {
  const [drop = 0, size = 1, alignment = 0, ...methods] = wordsOf(segment);
  const slots = [drop, ...methods];
  const isVtable = [1, 2, 4, 8, 16].includes(alignment) && size % alignment === 0 && drop < 0x10000;
  return isVtable ? slots.filter((slot) => slot > 0) : [];
}
