/**
 * Gathers markup for the serializers. Most names, values and texts are short, and a string for each would cost more
 * than parsing did, so their bytes are copied to a buffer, which is decoded a piece at a time.
 */
import { type Escaping, STOPS, VERBATIM } from './escaping.js';
import { KNOWN_NAMES, type Name } from './known-names.js';
import { Namespace, NONE, TextForm } from './layout.js';
import { perTree } from './per-tree.js';
import type { AttributeId, NodeId } from './records.js';
import { decodeUtf8 } from './source.js';
import type { Tree } from './tree.js';

/** A piece of this size stays in the processor's cache, and its string needs no memory that is fresh, and so slow. */
const FLUSH_AT = 16 * 1024;
/** So many bytes are copied between two looks at the room that is left. */
const STRETCH = 8192;
/** From this length on, Node searches and copies bytes faster than a loop here does. */
const LONG_RANGE = 200;
const LONGEST_ESCAPE = '&quot;'.length;

const enum Char {
  Nul = 0,
  LineFeed = 0x0a,
  CarriageReturn = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Ampersand = 0x26,
  Slash = 0x2f,
  Semicolon = 0x3b,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
}

/** Which character references a range has. */
const enum References {
  None,
  AsInText,
  AsInAttributes,
}

const IN_REFERENCES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[#a-z\d]/i.test(String.fromCharCode(byte))),
);
const [NBSP_LEAD, NBSP_TRAIL] = Buffer.from('\u00a0');

/** Past the point of flushing, it has room for one more stretch and for the punctuation up to the next name. */
const buffer = Buffer.allocUnsafeSlow(FLUSH_AT + STRETCH + 4 * LONGEST_ESCAPE);
const bufferWords = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);

/** The known names, each padded to two doubles, which are written in two steps whatever the name's length. */
const NAME_BYTES = 16;
const NAME_LENGTHS = Uint8Array.from(KNOWN_NAMES, ({ length }) => (length <= NAME_BYTES ? length : 0));
const NAME_DOUBLES = new DataView(
  Uint8Array.from(Buffer.from(KNOWN_NAMES.map((name) => name.slice(0, NAME_BYTES).padEnd(NAME_BYTES)).join(''))).buffer,
);

const wordsOf = perTree(({ source: { bytes } }) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length));

function needsNormalizing(range: Buffer): boolean {
  return range.includes(Char.CarriageReturn) || range.includes(Char.Nul);
}

/** One writer at a time may be in use, since all share the buffer. */
export class MarkupWriter {
  private markup: string = '';
  private used: number = 0;

  private readonly words: DataView;

  constructor(private readonly tree: Tree) {
    this.words = wordsOf(tree);
  }

  startTag(element: NodeId, escaping: Escaping, isSelfClosing: boolean = false): void {
    this.byte(Char.LessThan);
    this.tagName(element);
    this.attributes(element, escaping);
    if (isSelfClosing) this.byte(Char.Slash);
    this.byte(Char.GreaterThan);
  }

  endTag(element: NodeId): void {
    this.byte(Char.LessThan);
    this.byte(Char.Slash);
    this.tagName(element);
    this.byte(Char.GreaterThan);
  }

  private byte(code: number): void {
    buffer[this.used++] = code;
  }

  private tagName(element: NodeId): void {
    const { tree } = this;
    if (tree.namespace(element) !== Namespace.Html || !this.knownName(tree.nameId(element)))
      this.literal(tree.tagName(element));
  }

  private knownName(name: Name): boolean {
    const length = name < NAME_LENGTHS.length ? NAME_LENGTHS[name] : 0;
    if (length === 0) return false;
    if (this.used >= FLUSH_AT) this.flush();
    bufferWords.setFloat64(this.used, NAME_DOUBLES.getFloat64(name * NAME_BYTES, true), true);
    bufferWords.setFloat64(this.used + 8, NAME_DOUBLES.getFloat64(name * NAME_BYTES + 8, true), true);
    this.used += length;
    return true;
  }

  private attributes(element: NodeId, escaping: Escaping): void {
    const { tree } = this;
    const isHtml = tree.namespace(element) === Namespace.Html;
    for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      this.byte(Char.Space);
      if (!isHtml || !this.knownName(tree.attributeNameId(at))) this.literal(tree.attributeName(element, at));
      this.byte(Char.Equals);
      this.byte(Char.Quote);
      this.attributeValue(at, escaping);
      this.byte(Char.Quote);
    }
  }

  /** A name, or anything else that needs no escaping. */
  literal(text: string): void {
    if (this.used >= FLUSH_AT) this.flush();
    const { used } = this;
    const length = Math.min(text.length, LONG_RANGE);
    let all = 0;
    for (let i = 0; i < length; i++) {
      const code = text.charCodeAt(i);
      all |= code;
      buffer[used + i] = code;
    }
    if (all < 0x80 && length === text.length) this.used += length;
    else this.add(text);
  }

  private attributeValue(attribute: AttributeId, escaping: Escaping): void {
    const { tree } = this;
    if (tree.source.hasLoneSurrogates) return this.add(escaping.apply(tree.attributeValue(attribute)));
    const end = tree.valueEnd(attribute);
    const at = this.copyShort(tree.valueStart(attribute), end, escaping);
    if (at === end) return;
    // XML also turns the white space in a value into spaces.
    if (tree.isXml) this.add(escaping.apply(tree.source.attributeValue(at, end)));
    else this.copy(at, end, References.AsInAttributes, escaping);
  }

  /** The characters of a text or a comment. */
  data(node: NodeId, escaping: Escaping): void {
    const { tree } = this;
    const form = tree.textForm(node);
    if (form === TextForm.Joined || tree.source.hasLoneSurrogates) return this.add(escaping.apply(tree.data(node)));
    const end = tree.dataEnd(node);
    const at = this.copyShort(tree.dataStart(node), end, escaping);
    if (at < end) this.copy(at, end, form === TextForm.Raw ? References.None : References.AsInText, escaping);
  }

  finish(): string {
    this.flush();
    return this.markup;
  }

  /** The quick way for most ranges. It gives where it stopped. */
  private copyShort(start: number, end: number, { bit }: Escaping): number {
    if (end - start > LONG_RANGE) return start;
    if (this.used >= FLUSH_AT) this.flush();
    return this.copyPlain(start, end, bit);
  }

  private copy(start: number, end: number, references: References, escaping: Escaping): void {
    const { bytes } = this.tree.source;
    const isRaw = escaping === VERBATIM && references === References.None;
    const isWhole = isRaw && end - start > LONG_RANGE && !needsNormalizing(bytes.subarray(start, end));
    for (let at = start; at < end;) {
      if (this.used >= FLUSH_AT) this.flush();
      let stop = Math.min(end, at + STRETCH);
      // A flush must not fall inside a character.
      while (stop < end && (bytes[stop] & 0xc0) === 0x80) stop--;
      if (isWhole) this.used += bytes.copy(buffer, this.used, at, stop);
      at = isWhole ? stop : this.copyPlain(at, stop, escaping.bit);
      if (at === stop) continue;
      const isReference = bytes[at] === Char.Ampersand && references !== References.None;
      at = isReference ? this.reference(at, end, references, escaping) : this.special(bytes, at, end, escaping);
    }
  }

  /** Copies up to the first stop, and gives where that is. */
  private copyPlain(start: number, end: number, bit: number): number {
    const { words } = this;
    const shift = (this.used - start) | 0;
    // The last word may reach past the end. What follows in the buffer is written over it.
    const lastWord = Math.min(end, words.byteLength - 3);
    let at = start;
    for (; at < lastWord; at = (at + 4) | 0) {
      const word = words.getInt32(at, true);
      bufferWords.setInt32((at + shift) | 0, word, true);
      const stops = STOPS[word & 0xff] | STOPS[(word >> 8) & 0xff] | STOPS[(word >> 16) & 0xff] | STOPS[word >>> 24];
      if ((stops & bit) !== 0) break;
    }
    for (; at < end && (STOPS[words.getUint8(at)] & bit) === 0; at++) buffer[at + shift] = words.getUint8(at);
    at = Math.min(at, end);
    this.used = at + shift;
    return at;
  }

  /** Writes what an ampersand starts, and gives where that ends. */
  private reference(start: number, end: number, references: References, escaping: Escaping): number {
    const { source } = this.tree;
    const kept = escaping.keptReferenceAt(source.bytes, start, end);
    this.escape(kept);
    if (kept !== '') return start + kept.length;
    let at = start + 1;
    while (at < end && IN_REFERENCES[source.bytes[at]] === 1) at++;
    // Either decides how the name before it is read.
    if (at < end && (source.bytes[at] === Char.Semicolon || source.bytes[at] === Char.Equals)) at++;
    const isInText = references === References.AsInText;
    this.literal(
      escaping.apply(isInText ? source.text(start, at, TextForm.Escaped) : source.attributeValue(start, at)),
    );
    return at;
  }

  /** Writes any other character that stops a copy, and gives where it ends. */
  private special(bytes: Buffer, at: number, end: number, escaping: Escaping): number {
    const byte = bytes[at];
    if (byte === NBSP_LEAD) {
      if (bytes[at + 1] === NBSP_TRAIL) this.character(NBSP_TRAIL, escaping);
      else this.used = buffer.writeUInt16BE((byte << 8) | bytes[at + 1], this.used);
      return at + 2;
    }
    if (byte === Char.Nul) this.add('\ufffd');
    else if (byte !== Char.CarriageReturn) this.character(byte, escaping);
    else if (at + 1 === end || bytes[at + 1] !== Char.LineFeed) this.character(Char.LineFeed, escaping);
    return at + 1;
  }

  private character(code: number, { escapes }: Escaping): void {
    const escape = escapes[code];
    if (escape === undefined) buffer[this.used++] = code;
    else this.escape(escape);
  }

  private escape(ascii: string): void {
    for (let i = 0; i < ascii.length; i++) buffer[this.used++] = ascii.charCodeAt(i);
  }

  private add(text: string): void {
    if (this.used >= FLUSH_AT) this.flush();
    // A UTF-16 unit takes up to three bytes, and UTF-8 has none for half a surrogate pair.
    if (3 * text.length <= STRETCH && !this.tree.source.hasLoneSurrogates) {
      this.used += buffer.write(text, this.used);
    } else {
      this.flush();
      this.markup += text;
    }
  }

  private flush(): void {
    if (this.used > 0) this.markup += decodeUtf8(buffer, 0, this.used);
    this.used = 0;
  }
}
