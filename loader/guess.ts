// Guesses which parts of the worker a link will need, before anything that could read it has arrived.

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

/** In the header: a selection, a trace or a search, which need more than a picture does. */
const PLACES: [PartName, RegExp][] = [
  ["inspecting", /"(selection|trace)":\{/],
  ["analysis", /"query":"[^"]|"baseline":\{/],
];

export async function partsOfLink(fragment: string): Promise<PartName[]> {
  const digits = /^#v1\.([\w-]{4})+/.exec(fragment.slice(0, HEAD))?.[0].slice(4) ?? "";
  const zipped = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  const { readable, writable } = new DecompressionStream("deflate");
  // The stream is left open, since its end is missing.
  writable.getWriter().write(zipped).catch(nothing);
  const head = await readable.getReader().read().catch(nothing);
  const [, header = "", source = ""] = /^(.*)([\s\S]*)/.exec(new TextDecoder().decode(head?.value)) ?? [];
  const format = SIGNS.filter(([, sign]) => sign.test(source)).slice(0, 1);
  return [...format, ...PLACES.filter(([, sign]) => sign.test(header))].map(([part]) => part);
}

const nothing = (): undefined => undefined;
