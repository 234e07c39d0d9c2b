// Guesses which part of the worker a link will need, before anything that could read it has arrived.

import type { PartName } from "./parts";

/** Characters of the link. They unpack to its header and the first lines of its graph. */
const HEAD = 4096;

/** The first that matches holds. */
const SIGNS: [PartName, RegExp][] = [
  ["hlo", /^\s*(HloModule|ENTRY) /m],
  ["stablehlo", /^\s*(module |func\.func |#loc)/m],
  ["tensorflow", /^\s*(node|meta_graphs|graph_def|saved_model_schema_version)\b|"(node|modelTopology)"\s*:/m],
  ["plain", /"(nodes|edges|links)"\s*:/],
];

export async function partOfLink(fragment: string): Promise<PartName | undefined> {
  const digits = /^#v1\.([\w-]{4})+/.exec(fragment.slice(0, HEAD))?.[0].slice(4) ?? "";
  const zipped = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  const { readable, writable } = new DecompressionStream("deflate");
  // The stream is left open, since its end is missing.
  writable.getWriter().write(zipped).catch(nothing);
  const head = await readable.getReader().read().catch(nothing);
  const source = new TextDecoder().decode(head?.value).replace(/^.*/, "");
  return SIGNS.find(([, sign]) => sign.test(source))?.[0];
}

const nothing = (): undefined => undefined;
