/**
 * Reads texts for code that visits all of a page's. One pass over a text's bytes trims it and tells what is in it, so
 * that white space alone is never decoded, and the reader can skip its searches of most other texts.
 */
import { Head, NodeField, TextForm } from './layout.js';
import type { NodeId } from './records.js';
import type { Tree } from './tree.js';

export const enum TextTrait {
  SpaceBefore = 1,
  SpaceAfter = 2,
  /** It may have white space inside other than single spaces. */
  LooseSpace = 4,
  /** It may have one of the reader's special characters. */
  Special = 8,
  /** It is not ASCII as written, so it may begin or end in white space still. */
  Decoded = 16,
  /** It may have a no-break space. */
  NoBreakSpace = 64,
  Unknown = LooseSpace | Special | Decoded | NoBreakSpace,
}

const SPACE = 0x20;
/** The space's own trait, by which two in a row are found with no branch. */
const IS_SPACE = 32;
/** A call into Node costs more than copying this many bytes does, so ASCII is cut from a window of this size. */
const WINDOW = 2048;

/** The traits that each byte gives a text. */
export function byteTraits(special: string): Uint8Array {
  const traits = new Uint8Array(256).fill(TextTrait.Decoded, 0x80).fill(TextTrait.Unknown, 0, SPACE);
  for (const byte of Buffer.from(special)) traits[byte] = TextTrait.Special;
  for (const byte of Buffer.from('\t\n')) traits[byte] = TextTrait.LooseSpace;
  // The last bytes of U+2028 and U+2029.
  traits[0xa8] = traits[0xa9] = TextTrait.Decoded | TextTrait.LooseSpace;
  traits[0xa0] = TextTrait.Decoded | TextTrait.NoBreakSpace;
  traits['&'.charCodeAt(0)] = TextTrait.Unknown;
  traits[SPACE] = IS_SPACE;
  return traits;
}

function isSpace(byte: number): boolean {
  return byte === SPACE || (byte >= 0x09 && byte <= 0x0d);
}

export class TextScanner {
  /** Of the text that was read last. */
  traits: number = 0;
  private readonly nodes: Int32Array;
  private readonly bytes: Buffer;
  private window: string = '';
  private windowStart: number = 0;

  constructor(
    private readonly tree: Tree,
    private readonly byByte: Uint8Array,
  ) {
    this.nodes = tree.parts.nodes;
    this.bytes = tree.source.bytes;
  }

  /** A text without the ASCII white space at its ends. It may be a slice of a longer string. */
  read(text: NodeId): string {
    const { nodes, bytes, byByte } = this;
    const form: TextForm = nodes[text * NodeField.Stride + NodeField.Head] >> Head.KindBits;
    if (form === TextForm.Joined) {
      this.traits = TextTrait.Unknown;
      return this.tree.data(text);
    }
    let start = nodes[text * NodeField.Stride + NodeField.Start];
    let end = nodes[text * NodeField.Stride + NodeField.End];
    let traits = 0;
    for (; start < end && isSpace(bytes[start]); start++) traits = TextTrait.SpaceBefore;
    for (; start < end && isSpace(bytes[end - 1]); end--) traits |= TextTrait.SpaceAfter;
    let inPairs = 0;
    for (let at = start, previous = 0; at < end; at++) {
      const own = byByte[bytes[at]];
      traits |= own;
      inPairs |= own & previous;
      previous = own;
    }
    this.traits = (inPairs & IS_SPACE) === 0 ? traits : traits | TextTrait.LooseSpace;
    if (start === end) return '';
    return (traits & TextTrait.Decoded) === 0 ? this.ascii(start, end) : this.tree.source.text(start, end, form);
  }

  private ascii(start: number, end: number): string {
    if (start < this.windowStart || end > this.windowStart + this.window.length) {
      this.window = this.bytes.toString('latin1', start, Math.max(end, start + WINDOW));
      this.windowStart = start;
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }
}

/** For two readers of the same texts, of which the second then needn't scan or decode any. */
export class KeepingTextScanner extends TextScanner {
  private readonly places: Int32Array;
  private readonly texts: string[] = [''];
  private readonly keptTraits: number[] = [0];

  constructor(tree: Tree, byByte: Uint8Array) {
    super(tree, byByte);
    this.places = new Int32Array(tree.size);
  }

  override read(text: NodeId): string {
    const place = this.places[text];
    if (place > 0) {
      this.traits = this.keptTraits[place];
      return this.texts[place];
    }
    const read = super.read(text);
    this.places[text] = this.texts.push(read) - 1;
    this.keptTraits.push(this.traits);
    return read;
  }
}
