/** How a serializer writes some characters in one place, such as an attribute's value. */

/** By byte: the bit of each escaping under which it can't simply be copied. One table is quicker to read than several. */
export const STOPS: Uint8Array = new Uint8Array(256);

let escapings: number = 0;

export class Escaping {
  readonly bit: number = 1 << escapings++;
  /** By character code. */
  readonly escapes: (string | undefined)[] = Array.from({ length: 256 }, () => undefined);
  /** The character references that are written as they were read. */
  private readonly references: readonly string[];
  private readonly pattern: RegExp | undefined;

  constructor(escapes: Readonly<Record<string, string>>) {
    const chars = Object.keys(escapes);
    for (const char of chars) this.escapes[char.charCodeAt(0)] = escapes[char];
    for (const char of [...chars, '\0', '\r', '&']) STOPS[Buffer.from(char)[0]] |= this.bit;
    this.references = Object.values(escapes);
    this.pattern = chars.length === 0 ? undefined : new RegExp(`[${chars.join('')}]`, 'g');
  }

  apply(text: string): string {
    return this.pattern === undefined
      ? text
      : text.replace(this.pattern, (char) => this.escapes[char.charCodeAt(0)] ?? char);
  }

  /** The character reference at an ampersand, if it is written as it was read, or else nothing. */
  keptReferenceAt(bytes: Buffer, at: number, end: number): string {
    for (const reference of this.references) {
      let same = 1;
      while (same < reference.length && bytes[at + same] === reference.charCodeAt(same)) same++;
      if (same === reference.length && at + same <= end) return reference;
    }
    return '';
  }
}

export const VERBATIM: Escaping = new Escaping({});
