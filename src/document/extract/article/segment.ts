/** Splits a page into blocks, in one pass over its bytes and without recursion. */
import { markSpecimen } from '../../../util/specimens.js';
import { BLOCKS, HEADINGS, TABLE_PARTS } from '../../html/element-sets.js';
import { TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { NodeKind, NONE, TextForm } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import { type ByteReader, type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { Block, Box, type Layout, Piece } from './layout.js';
import { Hiding, Markups, readHiding } from './markup.js';
import type { WordHash } from './tokens.js';
import { UnreadElements } from './unread.js';

const PREFORMATTED = TypeSet.of([Name.Pre, Name.Listing, Name.Xmp, Name.Plaintext]);

// prettier-ignore
const SET_APART = TypeSet.of([
  Name.Body, Name.Dd, Name.Dt, Name.Form, Name.Hr, Name.Legend, Name.Li, Name.Noscript, Name.P, Name.Table,
]).with(BLOCKS).with(HEADINGS).with(TABLE_PARTS).with(PREFORMATTED);

const CONTROLS = TypeSet.of([Name.Input, Name.Button, Name.Select, Name.Textarea]);

const TIME = knownName('time');
const DATETIME = knownName('datetime');
const ITEMPROP = knownName('itemprop');

/** Style sheets set many touching elements apart, as in `<span>Price</span><span>$5</span>`. */
const ENDS_PHRASE = /[\p{Ll}\d.:!?)%]/u;
const STARTS_PHRASE = /^(?:\p{Lu}|\p{Sc}\d)/u;

/** What holds for all the text inside an element. */
const enum Inside {
  Link = 1,
  Anchor = 2,
  Absolute = 4,
  Bold = 8,
  Italic = 16,
  Code = 32,
  Preformatted = 64,
  Formula = 128,
  /** The bits from here up are a heading's level. */
  HeadingShift = 8,
}

/** One serves every element at its depth. */
class OpenElement {
  node: NodeId = ROOT;
  end: NodeId = ROOT;
  isSetApart: boolean = true;
  hiding: Hiding = Hiding.None;
  inside: number = 0;
  /** The depth of the nearest block element. */
  holderDepth: number = 0;
  imagesBefore: number = 0;
  controlsBefore: number = 0;
  lengthBefore: number = 0;
}

/** Finds the first byte that is not white space. It is 0 if there is none. */
class FirstByte implements ByteReader {
  byte: number = 0;

  read(bytes: Buffer, start: number, end: number): void {
    let at = start;
    while (at < end && bytes[at] <= 0x20) at++;
    if (at < end && this.byte === 0) this.byte = bytes[at];
  }
}

/** Whether a text that starts so may be all spaces of other kinds: `&nbsp;`, U+00A0, U+2000 and so on. */
function mayBeBlank(byte: number): boolean {
  return byte === 0x26 || byte === 0xc2 || byte === 0xe2 || byte === 0xe3 || byte === 0xef;
}

function mayMarkUpDate(tree: Tree, element: NodeId): boolean {
  for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
    if (tree.attributeNameId(at) === ITEMPROP || tree.attributeNameId(at) === DATETIME) return true;
  }
  return false;
}

class Segmenter {
  private readonly blocks: Block[] = [];
  private readonly boxes: Box[] = [];
  private readonly pieces: number[] = [];
  private readonly spaced: Set<NodeId> = new Set();
  private readonly unread: NodeId[] = [];
  private readonly times: NodeId[] = [];
  private readonly pool: WordHash[] = [];
  private readonly markups: Markups;
  private readonly rules: UnreadElements;
  private readonly first: FirstByte = new FirstByte();
  private readonly open: OpenElement[] = [new OpenElement()];
  private depth: number = 0;
  /** The boxes of the outer open elements. An element gets its box with its first text. */
  private readonly openBoxes: Box[] = [];
  private block: Block | null = null;
  private breaks: number = 0;
  private closedInline: boolean = false;
  private touches: boolean = false;
  private length: number = 0;
  private images: number = 0;
  private imagesAtBlock: number = 0;
  private controls: number = 0;
  private rulesSinceBlock: number = 0;
  private column: number = 0;

  constructor(private readonly tree: Tree) {
    this.markups = new Markups(tree);
    this.rules = new UnreadElements(tree, SET_APART);
  }

  run(): Layout {
    const { tree, open, blocks, boxes, pieces, spaced, unread, times } = this;
    const end = (open[0].end = tree.end(ROOT));
    this.addBoxes();
    for (let node = ROOT + 1; node < end;) {
      while (open[this.depth].end <= node) this.close();
      const kind = tree.kind(node);
      if (kind === NodeKind.Text) this.addText(node);
      node = kind !== NodeKind.Element || this.enter(node) ? node + 1 : tree.end(node);
    }
    while (this.depth >= 0) this.close();
    return { tree, blocks, boxes, markups: this.markups.all, pieces, spaced, unread, times };
  }

  /** Returns whether the element's content is to be read. */
  private enter(node: NodeId): boolean {
    const { tree, rules } = this;
    const type = tree.type(node);
    const name = tree.nameId(node);
    const { inside } = this.open[this.depth];
    const isPreformatted = (inside & Inside.Preformatted) !== 0;
    if (CONTROLS.has(type)) this.controls++;
    if (rules.hasNoText(node, name) || (isPreformatted && name === Name.Button)) return this.skip(node);
    const hiding = readHiding(tree, node);
    if (name === TIME || mayMarkUpDate(tree, node)) this.times.push(node);
    const isEmpty = tree.end(node) === node + 1;
    if (hiding !== Hiding.None && !isEmpty && rules.staysHidden(node, hiding)) return this.skip(node);
    if ((isPreformatted || name === Name.Td) && !isEmpty && rules.isGutter(node)) return this.skip(node);
    if (name === Name.Img) this.images++;
    else if (name === Name.Hr) this.rulesSinceBlock++;
    else if (name === Name.Tr) this.column = 0;
    else if (name === Name.Td || name === Name.Th) this.column++;
    else if (name === Name.Br) this.addBreak(isPreformatted);
    else if (name === Name.A && inside >> Inside.HeadingShift > 0 && rules.isPermalink(node)) return this.skip(node);
    // A button inside a sentence is a word of it, such as a footnote's number.
    const isSetApart = SET_APART.has(type) || tree.isXml || (name === Name.Button && !this.isInSentence());
    if (isSetApart) this.endBlock(isPreformatted);
    if (isEmpty) return false;
    if (rules.isSiteFrame(node, name)) return this.skip(node);
    this.touches ||= this.closedInline;
    this.push(node, isSetApart, hiding, this.styleInside(node, name, inside));
    return true;
  }

  private isInSentence(): boolean {
    return this.block !== null && (this.block.holder.name === Name.P || this.block.words > 5);
  }

  private skip(element: NodeId): false {
    this.unread.push(element);
    return false;
  }

  private styleInside(node: NodeId, name: Name, inside: number): number {
    const { tree, first } = this;
    if (name === Name.A) {
      const href = tree.findAttribute(node, Name.Href);
      if (href === NONE) return inside;
      first.byte = 0;
      tree.readAttributeValue(href, first);
      // "#part" and "https://".
      return inside | Inside.Link | (first.byte === 0x23 ? Inside.Anchor : first.byte === 0x68 ? Inside.Absolute : 0);
    }
    if (name === Name.B || name === Name.Strong) return inside | Inside.Bold;
    if (name === Name.I || name === Name.Em) return inside | Inside.Italic;
    if (name === Name.Math) return inside | Inside.Formula | Inside.Code;
    if (name === Name.Code) return inside | Inside.Code;
    if (name >= Name.H1 && name <= Name.H6) {
      return (inside & ((1 << Inside.HeadingShift) - 1)) | ((name - Name.H1 + 1) << Inside.HeadingShift);
    }
    return PREFORMATTED.has(tree.type(node)) ? inside | Inside.Code | Inside.Preformatted : inside;
  }

  private push(node: NodeId, isSetApart: boolean, hiding: Hiding, inside: number): void {
    const { open } = this;
    const depth = ++this.depth;
    if (depth === open.length) open.push(new OpenElement());
    const element = open[depth];
    element.node = node;
    element.end = this.tree.end(node);
    element.isSetApart = isSetApart;
    element.hiding = hiding;
    element.inside = inside;
    element.holderDepth = isSetApart ? depth : open[depth - 1].holderDepth;
    element.imagesBefore = this.images;
    element.controlsBefore = this.controls;
    element.lengthBefore = this.length;
  }

  private close(): void {
    const { open, openBoxes } = this;
    const depth = this.depth--;
    const element = open[depth];
    if (openBoxes.length > depth) {
      const box = openBoxes[depth];
      box.end = this.blocks.length;
      box.endPiece = this.pieces.length;
      box.length = this.length - element.lengthBefore;
      box.images = this.images - element.imagesBefore;
      box.controls = this.controls - element.controlsBefore;
      openBoxes.pop();
      this.closedInline = !element.isSetApart;
    }
    if (element.isSetApart) this.endBlock(depth > 0 && (open[depth - 1].inside & Inside.Preformatted) !== 0);
  }

  /** Preformatted text is one block, whatever elements hold its lines. */
  private endBlock(isPreformatted: boolean): void {
    if (!isPreformatted) this.block = null;
    else if (this.block !== null && !this.lastText().endsWith('\n')) this.addBreak(true);
  }

  private addBreak(isPreformatted: boolean): void {
    if (this.block === null) return;
    if (isPreformatted) this.pieces.push(Piece.Newline);
    else if (++this.breaks === 2) this.block = null;
  }

  private lastText(): string {
    const piece = this.pieces[this.pieces.length - 1];
    return piece < 0 ? '\n' : this.tree.data(piece);
  }

  private addText(node: NodeId): void {
    const { tree, first, pieces } = this;
    const { inside, holderDepth } = this.open[this.depth];
    const touches = this.touches && (inside & Inside.Code) === 0;
    this.touches = this.closedInline = false;
    first.byte = 0;
    tree.readData(node, first);
    const isBlank = first.byte === 0 || (mayBeBlank(first.byte) && !/[^\s\u200b]/.test(tree.data(node)));
    if (isBlank && (inside & Inside.Preformatted) === 0) {
      if (this.block !== null) pieces.push(Piece.Space);
      return;
    }
    if (this.block !== null && this.breaks > 0) {
      pieces.push(Piece.Break);
      this.block.breaks++;
    } else if (this.block !== null && touches && this.startsPhrase(node)) {
      pieces.push(Piece.Space);
      this.spaced.add(node);
    }
    this.breaks = 0;
    const links = this.addBoxes();
    const block = (this.block ??= this.startBlock(node, inside, this.openBoxes[holderDepth]));
    const before = block.length;
    tree.readData(node, block);
    const length = block.length - before;
    block.endPiece = pieces.push(node);
    block.lastNode = node;
    block.links += links;
    this.length += length;
    if ((inside & Inside.Link) !== 0) block.linkLength += length;
    if ((inside & Inside.Anchor) !== 0) block.anchorLength += length;
    if ((inside & Inside.Absolute) !== 0) block.absoluteLength += length;
    if ((inside & Inside.Bold) !== 0) block.boldLength += length;
    if ((inside & Inside.Italic) !== 0) block.italicLength += length;
  }

  private startsPhrase(text: NodeId): boolean {
    const { tree } = this;
    // Most texts start with ASCII that settles it, such as a space or a comma.
    const first = tree.textForm(text) === TextForm.Joined ? 0x80 : tree.source.bytes[tree.dataStart(text)];
    if (first > 0 && first < 0x80 && first !== 0x24 && first !== 0x26 && (first < 0x41 || first > 0x5a)) return false;
    return STARTS_PHRASE.test(tree.data(text)) && ENDS_PHRASE.test(this.lastText().slice(-1));
  }

  private startBlock(node: NodeId, inside: number, holder: Box): Block {
    const block = new Block(this.pool, holder);
    block.firstNode = node;
    block.firstPiece = this.pieces.length;
    block.isPreformatted = (inside & Inside.Preformatted) !== 0;
    block.isFormula = (inside & Inside.Formula) !== 0;
    block.headingLevel = inside >> Inside.HeadingShift;
    block.column = this.column;
    block.imagesBefore = this.images - this.imagesAtBlock;
    block.rulesBefore = this.rulesSinceBlock;
    this.imagesAtBlock = this.images;
    this.rulesSinceBlock = 0;
    this.blocks.push(block);
    return block;
  }

  /** Gives each open element a box, and returns how many of the new ones are links. */
  private addBoxes(): number {
    const { tree, openBoxes, boxes } = this;
    const first = this.blocks.length - (this.block === null ? 0 : 1);
    let links = 0;
    for (let depth = openBoxes.length; depth <= this.depth; depth++) {
      const { node, hiding } = this.open[depth];
      const name = depth === 0 ? Name.None : tree.nameId(node);
      const markup = this.markups.read(node, name, hiding);
      const parent = depth === 0 ? null : openBoxes[depth - 1];
      const box = new Box(boxes.length, node, name, parent, markup, first, this.pieces.length);
      boxes.push(box);
      openBoxes.push(box);
      if (name === Name.A) links++;
    }
    return links;
  }
}

export function segment(tree: Tree): Layout {
  return markSpecimen(new Segmenter(tree)).run();
}
