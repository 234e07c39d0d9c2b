// Puts functions whose code is alike next to each other, since gzip looks back only 32 kB.

import { calleesOf, type Func } from "./program";

type Trait = number | Func;

/** A trait that more functions have says nothing about them. */
const MAX_SHARERS = 60;
/** In bytes. What was written this long ago counts about a third as much. */
const MEMORY = 8000;

/** Goes on each time with the function that shares the most with those just before it. */
export function alikeTogether(functions: Func[]): Func[] {
  const left = new Map(functions.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map((func) => [func, traitsOf(func)]));
  const sharers = new Map<Trait, Func[]>();
  for (const [func, traits] of left) {
    for (const trait of traits) sharers.get(trait)?.push(func) ?? sharers.set(trait, [func]);
  }
  const [ordered, scores] = [[] as Func[], new Map<Func, number>()];
  for (let [next] = left.keys(); next; ) {
    const [traits, fading] = [left.get(next) ?? [], Math.exp(-next.size / MEMORY)];
    ordered.push(next);
    left.delete(next);
    scores.delete(next);
    for (const others of traits.map((trait) => sharers.get(trait) ?? []).filter((it) => it.length < MAX_SHARERS)) {
      for (const other of others.filter((func) => left.has(func))) {
        const share = 1 / Math.sqrt(others.length) / ((left.get(other)?.length ?? 0) + 4);
        scores.set(other, (scores.get(other) ?? 0) + share);
      }
    }
    [next] = left.keys();
    let best = 0;
    for (const [func, score] of scores) {
      if (score > best) [next, best] = [func, score];
      if (score < 0.002) scores.delete(func);
      else scores.set(func, score * fading);
    }
  }
  return ordered;
}

/** Its callees, and the hashes of a quarter of its runs of eight bytes. */
function traitsOf(func: Func): Trait[] {
  const traits = new Set<Trait>(calleesOf(func));
  for (const piece of func.code.filter((piece) => piece instanceof Uint8Array)) {
    for (let end = 8; end <= piece.length; end++) {
      let hash = 0;
      for (let at = end - 8; at < end; at++) hash = Math.imul(hash, 16777619) ^ (piece[at] ?? 0);
      if ((hash & 0x300) === 0) traits.add(hash);
    }
  }
  return [...traits];
}
