// Decides which functions and data go into the core, and which into each part.

import { alikeTogether } from "./order";
import { calleesOf, type Func, type Program, type Segment } from "./program";
import { type Item, isFunc, references } from "./references";
import { IN_CORE, type Rule, UNUSED_DATA } from "./rules";

export interface Piece {
  functions: Func[];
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

/** In bytes. The compiler merges equal functions, so the name of a small one says little about who uses it. */
const MIN_ENTRY = 300;
/** A stub would be no smaller than this. */
const STUB = 40;
/** In place of a part's index. */
const NONE = -1;

/** What several parts need, and the core does not, is copied into each. */
export function plan(program: Program, rules: Rule[]): Plan {
  const [pointedTo, leadsTo] = [new Set(program.pointedTo), references(program)];
  const ruled = new Map(program.defined.map((func) => [func as Item, partByRule(func, pointedTo.has(func), rules)]));
  const named = (item: Item): number => ruled.get(item)?.pointedTo ?? NONE;
  /** Stops at what a rule gives to another part than `own`. */
  const reachedFrom = (roots: Item[], own: number, except = new Set<Item>()): Set<Item> => {
    const reached = new Set(roots);
    for (const item of reached) {
      const callees = new Set<Item>(isFunc(item) ? calleesOf(item) : []);
      for (const next of leadsTo.get(item) ?? []) {
        const part = callees.has(next) ? (ruled.get(next)?.called ?? NONE) : named(next);
        if ((part === NONE || part === own) && !except.has(next)) reached.add(next);
      }
    }
    return reached;
  };

  const exported = program.exports.flatMap(({ target }) => (typeof target === "number" ? [] : target));
  const variables = program.segments.filter(({ name }) => !name.startsWith(".rodata"));
  const roots: Item[] = [...program.imported, ...exported, ...variables];
  for (;;) {
    const core = reachedFrom(roots, NONE);
    const outside = program.defined.filter((func) => !core.has(func));
    const parts = rules.map((_, part) =>
      reachedFrom(
        outside.filter((func) => named(func) === part),
        part,
        core,
      ),
    );
    const mentions = [core, ...parts].map((items) => new Set([...items].flatMap((item) => leadsTo.get(item) ?? [])));
    const usersOf = (func: Func): number[] => mentions.flatMap((items, index) => (items.has(func) ? index - 1 : []));
    // A part that hands out a pointer brings the function along, unless a rule says otherwise.
    const homesOf = (func: Func): number[] =>
      named(func) !== NONE ? [named(func)] : pointedTo.has(func) ? usersOf(func) : [];
    // What is pointed to can be called from anywhere, so it must be in the core or have a stub there.
    const belongsInCore = (func: Func): boolean => {
      const [home = NONE] = homesOf(func);
      const weight = [...reachedFrom([func], home, core)].reduce((sum, item) => sum + sizeOf(item), 0);
      return home === NONE || weight < (usersOf(func).some((user) => user !== home) ? MIN_ENTRY : STUB);
    };
    const strays = outside.filter((func) => pointedTo.has(func) && belongsInCore(func));
    if (strays.length === 0) {
      const entries = (part: number): Func[] => outside.filter((func) => homesOf(func).includes(part));
      return {
        core: pieceOf(program, core),
        parts: parts.map((items, part) => ({ ...pieceOf(program, items), entries: entries(part) })),
      };
    }
    roots.push(...strays);
  }
}

/** The part that a function starts when it is called by name, and when it is called through a pointer. */
function partByRule(func: Func, isPointedTo: boolean, rules: Rule[]): { called: number; pointedTo: number } {
  const called = rules.findIndex(
    (rule) => rule.requests?.test(func.name) || (func.size >= MIN_ENTRY && rule.called?.test(func.name)),
  );
  if (called !== NONE || !isPointedTo || IN_CORE.test(func.name)) return { called, pointedTo: called };
  return { called, pointedTo: rules.findIndex((rule) => rule.pointedTo?.test(func.name)) };
}

const sizeOf = (item: Item): number => (isFunc(item) ? item.size : item.bytes.length);

function pieceOf({ defined, segments }: Program, items: Set<Item>): Piece {
  return {
    functions: alikeTogether(defined.filter((func) => items.has(func))),
    segments: segments.filter((segment) => items.has(segment) && !UNUSED_DATA.test(segment.name)),
  };
}
