/** The declarations inside a document, read from its bytes. */
import { isAsciiLetter, isWhitespace, spellsAt } from '../../util/ascii.js';
import { encodingOfLabel, isUtf16 } from './labels.js';

const PRESCAN_BYTES = 1024;
const RAW_TEXT_ELEMENTS = ['script', 'style', 'title', 'textarea', 'xmp', 'iframe', 'noembed', 'noframes'];
const CHARSET_IN_CONTENT = /charset[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"|'([^']*)'|(?!["'])([^\t\n\f\r ;]+))?/i;
const XML_ENCODING = /^[^>]*?encoding\s*=\s*(["'])([^"'>\s]*)\1[^>]*>/;

const enum Byte {
  Bang = 0x21,
  DoubleQuote = 0x22,
  SingleQuote = 0x27,
  Slash = 0x2f,
  LessThan = 0x3c,
  Equals = 0x3d,
  GreaterThan = 0x3e,
  Question = 0x3f,
}

const CHARSET = 'charset';
/** By byte, a bit for each place in "charset" where it may stand, in either case. */
const PLACES = Uint8Array.from({ length: 256 }, (_, byte) =>
  isAsciiLetter(byte) ? (1 << (CHARSET.indexOf(String.fromCharCode(byte | 0x20)) + 1)) >> 1 : 0,
);

function endsName(byte: number): boolean {
  return isWhitespace(byte) || byte === Byte.Slash || byte === Byte.GreaterThan;
}

/** A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
function encodingDeclaredBy(label: string | undefined): string | null {
  const name = encodingOfLabel(label);
  return name === 'x-user-defined' ? 'windows-1252' : isUtf16(name) ? 'utf-8' : name;
}

/** Walks over markup, and stops at the first `<meta>` that names a known encoding. */
class MetaScanner {
  private at = 0;
  private nameStart = 0;
  private nameEnd = 0;
  private valueStart = 0;
  private valueEnd = 0;

  /** The standard's prescan looks inside `<script>` and its kind. The parser, which meets any later `<meta>`, doesn't. */
  constructor(
    private readonly bytes: Buffer,
    private readonly skipsRawText: boolean,
  ) {}

  /** Goes on through the tags that start before `limit`. */
  scanTo(limit: number): string | null {
    const { bytes } = this;
    const end = Math.min(limit, bytes.length - 1);
    while (this.at < end) {
      if (bytes[this.at++] !== Byte.LessThan) continue;
      const first = bytes[this.at];
      if (this.isTag('meta', this.at)) {
        const encoding = this.readMeta();
        if (encoding !== null) return encoding;
      } else if (isAsciiLetter(first) || (first === Byte.Slash && isAsciiLetter(bytes[this.at + 1])))
        this.skipElementStart();
      else if (spellsAt(bytes, this.at, '!--')) this.skipTo('-->');
      else if (first === Byte.Bang || first === Byte.Slash || first === Byte.Question) this.skipToTagEnd();
    }
    return null;
  }

  private isTag(name: string, at: number): boolean {
    return spellsAt(this.bytes, at, name) && endsName(this.bytes[at + name.length]);
  }

  private skipTo(text: string): void {
    const found = this.bytes.indexOf(text, this.at, 'latin1');
    this.at = found === -1 ? this.bytes.length : found;
  }

  private skipToTagEnd(): void {
    while (this.at < this.bytes.length && this.bytes[this.at] !== Byte.GreaterThan) this.at++;
  }

  private skipSpaces(): void {
    while (this.at < this.bytes.length && isWhitespace(this.bytes[this.at])) this.at++;
  }

  private skipWord(): void {
    const { bytes } = this;
    while (this.at < bytes.length && !isWhitespace(bytes[this.at]) && bytes[this.at] !== Byte.GreaterThan) this.at++;
  }

  private skipElementStart(): void {
    const rawText = this.skipsRawText ? RAW_TEXT_ELEMENTS.find((name) => this.isTag(name, this.at)) : undefined;
    this.skipWord();
    while (this.readAttribute());
    if (rawText === undefined) return;
    for (this.skipTo('</'); this.at < this.bytes.length && !this.isTag(rawText, this.at + 2); this.skipTo('</'))
      this.at += 2;
  }

  /** HTML: "get an attribute". */
  private readAttribute(): boolean {
    const { bytes } = this;
    while (this.at < bytes.length && (isWhitespace(bytes[this.at]) || bytes[this.at] === Byte.Slash)) this.at++;
    if (this.at >= bytes.length || bytes[this.at] === Byte.GreaterThan) return false;
    this.nameStart = this.at++;
    while (this.at < bytes.length && !endsName(bytes[this.at]) && bytes[this.at] !== Byte.Equals) this.at++;
    this.nameEnd = this.valueStart = this.valueEnd = this.at;
    this.skipSpaces();
    if (bytes[this.at] !== Byte.Equals) return true;
    this.at++;
    this.skipSpaces();
    const quote = bytes[this.at];
    if (quote === Byte.DoubleQuote || quote === Byte.SingleQuote) {
      this.valueStart = ++this.at;
      while (this.at < bytes.length && bytes[this.at] !== quote) this.at++;
      this.valueEnd = this.at++;
    } else {
      this.valueStart = this.at;
      this.skipWord();
      this.valueEnd = this.at;
    }
    return true;
  }

  private nameIs(name: string): boolean {
    return this.nameEnd - this.nameStart === name.length && spellsAt(this.bytes, this.nameStart, name);
  }

  private valueIs(value: string): boolean {
    return this.valueEnd - this.valueStart === value.length && spellsAt(this.bytes, this.valueStart, value);
  }

  private value(): string {
    // Making a string costs more than the rest of a typical scan.
    if (this.valueIs('utf-8')) return 'utf-8';
    return this.bytes.toString('latin1', this.valueStart, this.valueEnd);
  }

  private readMeta(): string | null {
    let charset: string | undefined;
    let content: string | undefined;
    let isPragma: boolean | undefined;
    this.at += 'meta'.length;
    while (this.readAttribute()) {
      if (this.nameIs('charset')) charset ??= this.value();
      else if (this.nameIs('http-equiv')) isPragma ??= this.valueIs('content-type');
      else if (this.nameIs('content') && isPragma !== false) content ??= this.value();
    }
    if (this.at >= this.bytes.length) return null;
    if (charset === 'utf-8') return charset;
    if (charset === undefined && isPragma === true)
      charset = CHARSET_IN_CONTENT.exec(content ?? '')
        ?.slice(1)
        .join('');
    return charset === undefined ? null : encodingDeclaredBy(charset);
  }
}

/** Where "charset" next stands, in any case, or -1. It reads two bytes in six, since every occurrence covers such a pair. */
function nextCharset(bytes: Buffer, from: number): number {
  for (let at = from, last = bytes.length - 1; at < last; at += CHARSET.length - 1) {
    const place = PLACES[bytes[at]] & (PLACES[bytes[at + 1]] >> 1);
    if (place === 0) continue;
    const start = at - (31 - Math.clz32(place));
    if (start >= 0 && spellsAt(bytes, start, CHARSET)) return start;
  }
  return -1;
}

/** Walking over tags is slow, so the walk goes no further than the last "charset" that seems to be in a `<meta>`. */
function findLaterMeta(bytes: Buffer, first: number): string | null {
  const scanner = new MetaScanner(bytes, true);
  for (let searched = 0, at = first; at !== -1; searched = at, at = nextCharset(bytes, at + CHARSET.length)) {
    let tag = at;
    while (tag > searched && !(bytes[tag] === Byte.LessThan && isAsciiLetter(bytes[tag + 1]))) tag--;
    const encoding = spellsAt(bytes, tag, '<meta') ? scanner.scanTo(at) : null;
    if (encoding !== null) return encoding;
  }
  return null;
}

/** HTML: "prescan a byte stream to determine its encoding", and failing that the first `<meta>` element after it. */
export function findMetaEncoding(bytes: Buffer): string | null {
  const first = nextCharset(bytes, 0);
  if (first === -1) return null;
  const early = first < PRESCAN_BYTES ? new MetaScanner(bytes, false).scanTo(PRESCAN_BYTES) : null;
  return early ?? findLaterMeta(bytes, first);
}

/** HTML: "get an XML encoding". White space before the declaration, which templates often leave, is let pass. */
export function findXmlEncoding(bytes: Buffer): string | null {
  let start = 0;
  while (start < bytes.length && isWhitespace(bytes[start])) start++;
  if (!spellsAt(bytes, start, '<?xml')) return null;
  return encodingDeclaredBy(XML_ENCODING.exec(bytes.toString('latin1', start, start + PRESCAN_BYTES))?.[2]);
}
