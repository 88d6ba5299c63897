/** React's "Flight" stream, which Next.js's App Router writes into the page in chunks: `self.__next_f.push([1, "…"])`. */
import { parseOrNot } from '../../../util/json.js';
import { type Holder, isHolder, put } from './plain-data.js';

const enum Chunk {
  Text = 1,
  Base64 = 3,
}

/** A row is `id:`, perhaps a tag, and then a line, or for text and typed arrays a length in bytes. */
const ROW_START = /^([\da-f]*):(?:([TAOoUSsLlGgMmV])([\da-f]+),|([A-Zrx#])?)/;
const LONGEST_ROW_START = 40;
const LINE_FEED = 0x0a;
/** A row, a promise of one, a Map's entries, a Set's members or a lazy element, and then a path into it. */
const REFERENCE = /^\$([@QWL]?)([\da-f]+)((?::[^]*)?)$/;
/** An element is written as `["$", type, key, props]`, and a path names those. */
const ELEMENT_FIELDS: ReadonlyMap<string, string> = new Map([
  ['type', '1'],
  ['key', '2'],
  ['props', '3'],
]);
const CONSTANTS: ReadonlyMap<string, unknown> = new Map([
  ['$undefined', undefined],
  ['$NaN', Number.NaN],
  ['$Infinity', Infinity],
  ['$-Infinity', -Infinity],
  ['$-0', -0],
]);
const MAX_CHAIN = 100;

class Reference {
  state: 'new' | 'open' | 'done' = 'new';
  /** Its own text, unless what it names is found. */
  value: unknown;

  constructor(
    readonly text: string,
    readonly holder: Holder,
    readonly key: string,
  ) {
    this.value = text;
  }
}

/** A row may be cut anywhere, even inside a character. */
function streamOf(chunks: readonly unknown[]): Buffer {
  const buffers: Buffer[] = [];
  let text = '';
  for (const chunk of chunks) {
    const [kind, data] = Array.isArray(chunk) ? (chunk as unknown[]) : [];
    if (typeof data !== 'string') continue;
    if (kind === Chunk.Text) text += data;
    if (kind !== Chunk.Base64) continue;
    buffers.push(Buffer.from(text), Buffer.from(data, 'base64'));
    text = '';
  }
  return Buffer.concat([...buffers, Buffer.from(text)]);
}

class FlightReader {
  readonly rows: Holder = {};
  /** The rows that name a client's code, which is no data to put in a reference's place. */
  private readonly imports: Set<string> = new Set();
  private readonly references: Reference[] = [];

  read(stream: Buffer): void {
    for (let at = 0; at < stream.length;) {
      const [start = '', id, sizedTag, size, tag] =
        ROW_START.exec(stream.toString('latin1', at, at + LONGEST_ROW_START)) ?? [];
      at += start.length;
      const lineEnd = sizedTag === undefined ? stream.indexOf(LINE_FEED, at) : at + Number.parseInt(size, 16);
      const end = lineEnd === -1 ? stream.length : lineEnd;
      if (sizedTag === 'T' && end <= stream.length) put(this.rows, id, stream.toString('utf8', at, end));
      else if (id && sizedTag === undefined && (tag === undefined || tag === 'I' || tag === 'E'))
        this.addRow(id, tag, parseOrNot(stream.toString('utf8', at, end)));
      at = sizedTag === undefined ? end + 1 : end;
    }
    // A lazy element stays a reference, or each row would hold the rest of the page.
    const values = this.references.map((one) => (one.text[1] === 'L' ? one.text : this.resolve(one, 0)));
    for (const [index, { holder, key }] of this.references.entries()) put(holder, key, values[index]);
  }

  private addRow(id: string, tag: string | undefined, value: unknown): void {
    if (value === undefined) return;
    put(this.rows, id, value);
    if (tag === 'I') this.imports.add(id);
    const pending: [Holder, string[]][] = tag === undefined ? [[this.rows, [id]]] : [];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const [holder, keys] = next;
      for (const key of keys) {
        const member = holder[key];
        if (isHolder(member)) pending.push([member, Object.keys(member)]);
        else if (typeof member === 'string' && member[0] === '$') put(holder, key, this.decode(member, holder, key));
      }
    }
  }

  private decode(text: string, holder: Holder, key: string): unknown {
    if (CONSTANTS.has(text)) return CONSTANTS.get(text);
    if (text[1] === '$') return text.slice(1);
    if (/^\$D\d{4}-/.test(text)) return text.slice(2);
    if (/^\$n-?\d{1,1000}$/.test(text)) return BigInt(text.slice(2));
    if (!REFERENCE.test(text)) return text;
    return this.references[this.references.push(new Reference(text, holder, key)) - 1];
  }

  private resolve(value: unknown, depth: number): unknown {
    if (!(value instanceof Reference)) return value;
    if (value.state !== 'new' || depth > MAX_CHAIN) return value.value;
    value.state = 'open';
    const [, , id, path] = REFERENCE.exec(value.text) ?? [];
    let found: unknown = this.imports.has(id) ? undefined : this.rows;
    let isFound = true;
    for (const step of [id, ...path.split(':').slice(1)]) {
      const key: string = Array.isArray(found) && found[0] === '$' ? (ELEMENT_FIELDS.get(step) ?? step) : step;
      isFound &&= isHolder(found) && Object.hasOwn(found, key);
      found = isFound ? this.resolve((found as Holder)[key], depth + 1) : undefined;
    }
    value.state = 'done';
    return isFound ? (value.value = found) : value.value;
  }
}

/** The rows by id, with references to other rows replaced by their values. A row that can't be read is left out. */
export function readFlight(chunks: readonly unknown[]): Holder {
  const reader = new FlightReader();
  reader.read(streamOf(chunks));
  return reader.rows;
}
