/** Reads XML as feeds and sitemaps are really written. It repairs what isn't well-formed, and reads no DTD. */
import { decodeHTMLStrict } from 'entities/decode';
import { isAsciiLetter, isWhitespace, spellsAt } from '../../util/ascii.js';
import { Draft } from '../tree/draft.js';
import { elementType } from '../tree/element-type.js';
import type { Name } from '../tree/known-names.js';
import { Namespace, NodeKind, TextForm } from '../tree/layout.js';
import { type NodeId, ROOT } from '../tree/records.js';
import { Source } from '../tree/source.js';
import type { Tree } from '../tree/tree.js';

const REFERENCE = /&(?:#x([\da-fA-F]+)|#(\d+)|[A-Za-z][A-Za-z\d]*);/g;

/**
 * A reference needs its semicolon, so the bare ampersand of `?a=1&copy=2` stays. Feeds use HTML's names without
 * declaring them, so those are decoded. Any other entity stays as written, whatever a DTD says of it.
 */
function decodeReference(reference: string, hex?: string, decimal?: string): string {
  if (hex === undefined && decimal === undefined) return decodeHTMLStrict(reference);
  const code = hex === undefined ? Number(decimal) : Number.parseInt(hex, 16);
  return code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? '\ufffd' : String.fromCodePoint(code);
}

function decodeReferences(text: string): string {
  return text.includes('&') ? text.replaceAll(REFERENCE, decodeReference) : text;
}

/** The same bytes, read by XML's rules for references and for white space in attributes. */
class XmlSource extends Source {
  constructor(source: Source) {
    super(source.bytes, source.hasLoneSurrogates);
  }

  override text(start: number, end: number, form: TextForm): string {
    const text = super.text(start, end, TextForm.Raw);
    return form === TextForm.Escaped ? decodeReferences(text) : text;
  }

  override attributeValue(start: number, end: number): string {
    return decodeReferences(super.text(start, end, TextForm.Raw).replaceAll(/[\t\n]/g, ' '));
  }
}

const enum Char {
  Bang = 0x21,
  DoubleQuote = 0x22,
  SingleQuote = 0x27,
  Slash = 0x2f,
  Colon = 0x3a,
  Less = 0x3c,
  Equals = 0x3d,
  Greater = 0x3e,
  Question = 0x3f,
  OpenBracket = 0x5b,
  CloseBracket = 0x5d,
  Underscore = 0x5f,
}

function startsName(byte: number): boolean {
  return isAsciiLetter(byte) || byte === Char.Underscore || byte === Char.Colon || byte >= 0x80;
}

function endsName(byte: number): boolean {
  return isWhitespace(byte) || byte === Char.Slash || (byte >= Char.Less && byte <= Char.Greater);
}

function isQuote(byte: number): boolean {
  return byte === Char.DoubleQuote || byte === Char.SingleQuote;
}

/** Whether the bytes from `start` up to `end` also stand at `earlier`. */
function isRepeat(bytes: Buffer, earlier: number, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== bytes[earlier + at - start]) return false;
  return true;
}

const NAME_SLOT_MASK = 0xff;

interface SeenName {
  readonly start: number;
  readonly length: number;
  readonly name: Name;
}

class XmlParser {
  private readonly draft: Draft;
  private readonly bytes: Buffer;
  private at: number = 0;
  private parent: NodeId = ROOT;
  private lastInstructionEnd: number | undefined = undefined;
  private readonly recentNames: (SeenName | undefined)[] = [];
  /** By name: how many elements are open, so that a stray end tag costs no walk. */
  private readonly openCounts: number[] = [];
  /** By name: the last element that had such an attribute, so that a repeat costs no search. */
  private readonly lastOwners: NodeId[] = [];

  constructor(private readonly source: Source) {
    this.draft = new Draft(source, NodeKind.Document);
    this.bytes = source.bytes;
  }

  parse(): Tree {
    const { bytes, draft } = this;
    while (this.at < bytes.length) {
      draft.bytesRead = this.at;
      const next = bytes[this.at + 1];
      if (bytes[this.at] !== Char.Less) this.text();
      else if (startsName(next)) this.startTag();
      else if (next === Char.Slash) this.endTag();
      else if (next === Char.Question) this.instruction();
      else if (next === Char.Bang) this.declaration();
      else this.text();
    }
    while (this.parent !== ROOT) this.closeElement();
    return draft.finish({ doctype: null, quirks: false, scripting: false, xml: true });
  }

  /** Where `text` next occurs, or the end of the input. */
  private find(text: string | Char, from: number): number {
    const found = this.bytes.indexOf(text, from);
    return found === -1 ? this.bytes.length : found;
  }

  private skipSpace(): void {
    while (isWhitespace(this.bytes[this.at])) this.at++;
  }

  /** A document has few names, so most are known by their bytes and need no string. */
  private name(): Name {
    const { bytes, at: start } = this;
    let hash = 0;
    let end = start;
    for (; end < bytes.length && !endsName(bytes[end]); end++) hash = (hash * 31 + bytes[end]) & NAME_SLOT_MASK;
    this.at = end;
    const recent = this.recentNames[hash];
    if (recent?.length === end - start && isRepeat(bytes, recent.start, start, end)) return recent.name;
    const name = this.draft.names.intern(this.source.slice(start, end));
    this.recentNames[hash] = { start, length: end - start, name };
    return name;
  }

  /** White space outside the root element is no part of the document. */
  private text(): void {
    const start = this.at;
    let end = start + 1;
    while (end < this.bytes.length && this.bytes[end] !== Char.Less) end++;
    if (this.parent === ROOT) this.skipSpace();
    if (this.at < end) this.draft.addText(this.parent, start, end, TextForm.Escaped);
    this.at = end;
  }

  private startTag(): void {
    const { bytes, draft } = this;
    this.at++;
    const name = this.name();
    const first = draft.attributeCount;
    while (this.at < bytes.length && bytes[this.at] !== Char.Greater && bytes[this.at] !== Char.Less) {
      if (endsName(bytes[this.at])) this.at++;
      else this.attribute();
    }
    this.parent = draft.addElement(this.parent, elementType(name, Namespace.Xml), draft.endAttributes(first));
    this.openCounts[name] = (this.openCounts[name] ?? 0) + 1;
    if (bytes[this.at - 1] === Char.Slash) this.closeElement();
    if (bytes[this.at] === Char.Greater) this.at++;
  }

  private attribute(): void {
    const { bytes, draft } = this;
    const name = this.name();
    this.skipSpace();
    let start = this.at;
    let end = start;
    if (bytes[this.at] === Char.Equals) {
      this.at++;
      this.skipSpace();
      const isQuoted = isQuote(bytes[this.at]);
      start = isQuoted ? this.at + 1 : this.at;
      end = isQuoted ? this.find(bytes[this.at], start) : this.unquotedEnd();
      this.at = isQuoted ? end + 1 : end;
    }
    if (this.lastOwners[name] !== draft.size) draft.addAttribute(name, start, end);
    this.lastOwners[name] = draft.size;
  }

  private unquotedEnd(): number {
    const { bytes } = this;
    let end = this.at;
    while (end < bytes.length && !isWhitespace(bytes[end]) && bytes[end] !== Char.Greater) end++;
    return end > this.at && bytes[end] === Char.Greater && bytes[end - 1] === Char.Slash ? end - 1 : end;
  }

  /** Closes the nearest open element of that name, and any inside it. With none open, the tag is dropped. */
  private endTag(): void {
    this.at += 2;
    const name = this.name();
    this.skipSpace();
    if (this.bytes[this.at] === Char.Greater) this.at++;
    if (this.openCounts[name] > 0) while (this.closeElement() !== name);
  }

  private closeElement(): Name {
    const { draft, parent } = this;
    const name = draft.nameId(parent);
    draft.close(parent);
    this.openCounts[name]--;
    this.parent = draft.parent(parent);
    return name;
  }

  /** An instruction is stored as a comment, which the tree tells apart by the `?` before it. */
  private instruction(): void {
    const { bytes } = this;
    const start = this.at + 2;
    const isXmlDeclaration = spellsAt(bytes, start, 'xml') && isWhitespace(bytes[start + 3]);
    // One that lacks its last question mark must not swallow the document.
    const isClosed = !isXmlDeclaration && start <= (this.lastInstructionEnd ??= bytes.lastIndexOf('?>'));
    const end = this.find(isClosed ? '?>' : Char.Greater, start);
    if (!isXmlDeclaration) this.draft.addComment(this.parent, start, end);
    this.at = end + (isClosed ? 2 : 1);
  }

  private declaration(): void {
    const { bytes, at } = this;
    if (spellsAt(bytes, at, '<!--')) {
      const end = this.find('-->', at + 4);
      this.draft.addComment(this.parent, at + 4, end);
      this.at = end + 3;
    } else if (spellsAt(bytes, at, '<![cdata[')) {
      const end = this.find(']]>', at + 9);
      if (end > at + 9) this.draft.addText(this.parent, at + 9, end, TextForm.Raw);
      this.at = end + 3;
    } else {
      this.skipDefinition();
    }
  }

  /** Skips a doctype, with all the definitions in its brackets. */
  private skipDefinition(): void {
    const { bytes } = this;
    let isInSubset = false;
    for (this.at += 2; this.at < bytes.length; this.at++) {
      const byte = bytes[this.at];
      if (isQuote(byte)) this.at = this.find(byte, this.at + 1);
      else if (isInSubset && spellsAt(bytes, this.at, '<!--')) this.at = this.find('-->', this.at + 4) + 2;
      else if (isInSubset && spellsAt(bytes, this.at, '<?')) this.at = this.find('?>', this.at + 2) + 1;
      else if (byte === Char.OpenBracket || byte === Char.CloseBracket) isInSubset = byte === Char.OpenBracket;
      else if (byte === Char.Greater && !isInSubset) break;
    }
    this.at++;
  }
}

export function parseXml(source: Source): Tree {
  return new XmlParser(new XmlSource(source)).parse();
}
