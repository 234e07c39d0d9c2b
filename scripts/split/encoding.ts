// The few forms that WebAssembly's binary format is made of.

export type Bytes = number | Uint8Array | Bytes[];

export function joined(bytes: Bytes): Uint8Array<ArrayBuffer> {
  const pieces = ([bytes] as unknown[]).flat(Number.POSITIVE_INFINITY) as (number | Uint8Array)[];
  return new Uint8Array(Buffer.concat(pieces.map((piece) => (typeof piece === "number" ? Buffer.of(piece) : piece))));
}

export const unsigned = (value: number): Bytes => (value < 128 ? value : [(value % 128) + 128, unsigned(value >>> 7)]);

/** For a value that is not negative. */
export const signed = (value: number): Bytes => (value < 64 ? value : [(value % 128) + 128, signed(value >>> 7)]);

export const list = (items: Bytes[]): Bytes => [unsigned(items.length), items];

export function sized(bytes: Bytes): Bytes {
  const content = joined(bytes);
  return [unsigned(content.length), content];
}

export const text = (value: string): Bytes => sized(Buffer.from(value));

/** The list of a section, with more items at its end. */
export function extended(section: Uint8Array | undefined, items: Bytes[]): Bytes {
  const cursor = new Cursor(section ?? Uint8Array.of(0));
  return [unsigned(cursor.number() + items.length), cursor.rest(), items];
}

export function moduleOf(sections: [id: number, content: Bytes][]): Uint8Array<ArrayBuffer> {
  return joined([Buffer.from("\0asm"), [1, 0, 0, 0], sections.map(([id, content]) => [id, sized(content)])]);
}

export class Cursor {
  private position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  number(): number {
    const byte = this.bytes[this.position++] ?? 0;
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  signed(): number {
    const byte = this.bytes[this.position++] ?? 0;
    return byte < 128 ? (byte << 25) >> 25 : byte - 128 + 128 * this.signed();
  }

  sized(): Uint8Array {
    const size = this.number();
    this.position += size;
    return this.bytes.subarray(this.position - size, this.position);
  }

  text(): string {
    return Buffer.from(this.sized()).toString();
  }

  list<T>(item: (cursor: Cursor) => T): T[] {
    return Array.from({ length: this.number() }, () => item(this));
  }

  /** Sections, up to the end. */
  tagged(): [number, Uint8Array][] {
    const sections: [number, Uint8Array][] = [];
    while (this.position < this.bytes.length) sections.push([this.number(), this.sized()]);
    return sections;
  }

  rest(): Uint8Array {
    return this.bytes.subarray(this.position);
  }
}
