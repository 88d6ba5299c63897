/** Splits a page into blocks, in one pass and without recursion. */
import { BLOCKS, HEADINGS, TABLE_PARTS } from '../../../html/element-sets.js';
import { TypeSet } from '../../../tree/element-type.js';
import { KNOWN_NAMES, Name } from '../../../tree/known-names.js';
import { Namespace, NodeKind, NONE } from '../../../tree/layout.js';
import { knownName } from '../../../tree/name-table.js';
import { type NodeId, ROOT } from '../../../tree/records.js';
import type { Tree } from '../../../tree/tree.js';
import { Block, Box, type Layout, LINE_BREAK } from './layout.js';
import { isBlank } from './text-counts.js';
import { addNameTokens, type Token, toToken } from './tokens.js';

// prettier-ignore
const UNREAD = TypeSet.of([
  Name.Head, Name.Title, Name.Script, Name.Style, Name.Iframe, Name.Noembed, Name.Noframes, Name.Select, Name.Datalist,
  Name.Textarea, Name.Rp, Name.Rt, knownName('audio'), knownName('video'), knownName('canvas'),
]).with(TypeSet.of([Name.Svg], Namespace.Svg)).with(TypeSet.of([Name.AnnotationXml], Namespace.MathMl));

const PREFORMATTED = TypeSet.of([Name.Pre, Name.Listing, Name.Xmp, Name.Plaintext]);

// prettier-ignore
const SET_APART = TypeSet.of([
  Name.Body, Name.Dd, Name.Dt, Name.Form, Name.Hr, Name.Legend, Name.Li, Name.Noscript, Name.P, Name.Table,
]).with(BLOCKS).with(HEADINGS).with(TABLE_PARTS).with(PREFORMATTED);

const CONTROLS = TypeSet.of([Name.Input, Name.Button, Name.Select, Name.Textarea]);

const TAG_TOKENS: readonly Token[] = KNOWN_NAMES.map((name) => toToken(`<${name}>`));
const CUSTOM = toToken('<custom>');
const HIDDEN = toToken('<hidden>');
const UNSPOKEN = toToken('<unspoken>');

const [HIDDEN_ATTRIBUTE, ARIA_HIDDEN, ROLE, ITEMPROP, TEST_ID] = [
  'hidden',
  'aria-hidden',
  'role',
  'itemprop',
  'data-testid',
].map(knownName);

const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** The text of the link that documentation generators put beside each heading. */
const PERMALINK = /^\s*[#¶§\uf0c1\u{1f517}]\s*$/u;

/** What holds for all the text inside an element. */
const enum Inside {
  Link = 1,
  Anchor = 2,
  Absolute = 4,
  Bold = 8,
  Italic = 16,
  Code = 32,
  Preformatted = 64,
  /** The bits from here up are a heading's level. */
  HeadingShift = 7,
}

interface OpenElement {
  readonly node: NodeId;
  readonly end: NodeId;
  readonly isSetApart: boolean;
  readonly inside: number;
  /** The depth of the nearest block element. */
  readonly holderDepth: number;
  readonly imagesBefore: number;
  readonly controlsBefore: number;
  readonly lengthBefore: number;
}

/** Style sheets set many touching elements apart, as in `<span>Price</span><span>$5</span>`. */
const ENDS_PHRASE = /[\p{Ll}\d.:!?)%]/u;
const STARTS_PHRASE = /^(?:\p{Lu}|\p{Sc}\d)/u;

class Segmenter {
  readonly blocks: Block[] = [];
  readonly boxes: Box[] = [];
  readonly unseen: NodeId[] = [];
  private readonly open: OpenElement[] = [];
  /** The boxes of the outer open elements. An element gets its box with its first text. */
  private readonly openBoxes: Box[] = [];
  private block: Block | null = null;
  private lastText: string = '';
  private breaks: number = 0;
  private closedInline: boolean = false;
  private touches: boolean = false;
  private length: number = 0;
  private images: number = 0;
  private imagesAtBlock: number = 0;
  private controls: number = 0;
  private rules: number = 0;
  private column: number = 0;
  private readonly annotation: Name;

  constructor(private readonly tree: Tree) {
    this.annotation = tree.names.find('annotation');
  }

  run(): this {
    const { tree, open } = this;
    const end = tree.end(ROOT);
    this.push(ROOT, true, 0);
    this.addBoxes();
    for (let node = ROOT + 1; node < end;) {
      while (open[open.length - 1].end <= node) this.close();
      const kind = tree.kind(node);
      if (kind === NodeKind.Text) this.addText(node);
      node = kind !== NodeKind.Element || this.enter(node) ? node + 1 : tree.end(node);
    }
    while (open.length > 0) this.close();
    return this;
  }

  /** Returns whether the element's content is to be read. */
  private enter(node: NodeId): boolean {
    const { tree } = this;
    const type = tree.type(node);
    const name = tree.nameId(node);
    if (CONTROLS.has(type)) this.controls++;
    if (
      UNREAD.has(type) ||
      name === this.annotation ||
      (name === Name.Noscript && tree.facts.scripting) ||
      this.staysHidden(node)
    ) {
      this.unseen.push(node);
      return false;
    }
    const { inside } = this.open[this.open.length - 1];
    const isPreformatted = (inside & Inside.Preformatted) !== 0;
    if (name === Name.Img) this.images++;
    else if (name === Name.Hr) this.rules++;
    else if (name === Name.Tr) this.column = 0;
    else if (name === Name.Td || name === Name.Th) this.column++;
    else if (name === Name.Br) this.addBreak(isPreformatted);
    // A button inside a sentence is a word of it, such as a footnote's number.
    const isSetApart = SET_APART.has(type) || tree.isXml || (name === Name.Button && this.block === null);
    if (isSetApart) this.endBlock(isPreformatted);
    if (tree.end(node) === node + 1) return false;
    if (
      isPreformatted
        ? name === Name.Button
        : !isSetApart && (this.isHiddenPhrase(node) || this.isPermalink(node, inside))
    ) {
      this.unseen.push(node);
      return false;
    }
    this.touches ||= this.closedInline;
    this.push(node, isSetApart, this.styleInside(node, name, inside));
    return true;
  }

  private styleInside(node: NodeId, name: Name, inside: number): number {
    if (name === Name.A) {
      const href = this.tree.getAttribute(node, Name.Href);
      if (href === null) return inside;
      const target = href.startsWith('#') ? Inside.Anchor : href.startsWith('http') ? Inside.Absolute : 0;
      return inside | Inside.Link | target;
    }
    if (name === Name.B || name === Name.Strong) return inside | Inside.Bold;
    if (name === Name.I || name === Name.Em) return inside | Inside.Italic;
    if (name === Name.Code) return inside | Inside.Code;
    if (name >= Name.H1 && name <= Name.H6) {
      return (inside & ((1 << Inside.HeadingShift) - 1)) | ((name - Name.H1 + 1) << Inside.HeadingShift);
    }
    return PREFORMATTED.has(this.tree.type(node)) ? inside | Inside.Code | Inside.Preformatted : inside;
  }

  /** A script that is to show an element needs some other attribute to find it by. */
  private staysHidden(element: NodeId): boolean {
    const { tree } = this;
    const attribute = tree.firstAttribute(element);
    const isAlone = attribute !== NONE && tree.nextAttribute(attribute) === NONE;
    return isAlone && this.hiding(element) === HIDDEN && tree.parent(tree.parent(element)) > ROOT;
  }

  /** A hidden block may be a tab or a folded answer, which is for the model to judge. A hidden phrase is noise. */
  private isHiddenPhrase(element: NodeId): boolean {
    const { tree } = this;
    const end = tree.end(element);
    if (end - element > 8 || this.hiding(element) === null) return false;
    for (let node = element + 1; node < end; node++) {
      if (tree.isElement(node) && SET_APART.has(tree.type(node))) return false;
    }
    return true;
  }

  private isPermalink(element: NodeId, inside: number): boolean {
    const { tree } = this;
    const isSmallLink = tree.isHtml(element, Name.A) && tree.end(element) - element <= 3;
    return isSmallLink && inside >> Inside.HeadingShift > 0 && PERMALINK.test(tree.textContent(element));
  }

  private hiding(element: NodeId): Token | null {
    const { tree } = this;
    let hiding: Token | null = null;
    for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      const name = tree.attributeNameId(at);
      if (name === HIDDEN_ATTRIBUTE || (name === Name.Style && HIDING_STYLE.test(tree.attributeValue(at)))) {
        return HIDDEN;
      }
      if (name === ARIA_HIDDEN && tree.attributeValue(at) === 'true') hiding = UNSPOKEN;
    }
    return hiding;
  }

  private push(node: NodeId, isSetApart: boolean, inside: number): void {
    const { open } = this;
    open.push({
      node,
      end: this.tree.end(node),
      isSetApart,
      inside,
      holderDepth: isSetApart ? open.length : open[open.length - 1].holderDepth,
      imagesBefore: this.images,
      controlsBefore: this.controls,
      lengthBefore: this.length,
    });
  }

  private close(): void {
    const { open, openBoxes, blocks } = this;
    const element = open[open.length - 1];
    if (openBoxes.length === open.length) {
      const box = openBoxes[openBoxes.length - 1];
      box.end = blocks.length;
      box.textEnd = blocks.at(-1)?.text.length ?? 0;
      box.length = this.length - element.lengthBefore;
      box.images = this.images - element.imagesBefore;
      box.controls = this.controls - element.controlsBefore;
      openBoxes.pop();
      this.closedInline = !element.isSetApart;
    }
    open.pop();
    if (element.isSetApart) this.endBlock(((open.at(-1)?.inside ?? 0) & Inside.Preformatted) !== 0);
  }

  /** Preformatted text is one block, whatever elements hold its lines. */
  private endBlock(isPreformatted: boolean): void {
    if (!isPreformatted) this.block = null;
    else if (!this.lastText.endsWith('\n')) this.addBreak(true);
  }

  private addBreak(isPreformatted: boolean): void {
    if (this.block === null) return;
    if (isPreformatted) this.block.text += this.lastText = '\n';
    else if (++this.breaks === 2) this.block = null;
  }

  private addText(node: NodeId): void {
    const text = this.tree.data(node);
    const { inside, holderDepth } = this.open[this.open.length - 1];
    const touches = this.touches && (inside & Inside.Code) === 0;
    this.touches = this.closedInline = false;
    if (isBlank(text) && (this.block !== null || (inside & Inside.Preformatted) === 0)) {
      if (this.block !== null) this.block.text += this.lastText = text;
      return;
    }
    if (this.block !== null && this.breaks > 0) {
      this.block.text += LINE_BREAK;
      this.block.breaks++;
    } else if (this.block !== null && touches && this.startsPhrase(text)) this.block.text += ' ';
    this.breaks = 0;
    const links = this.addBoxes();
    const block = (this.block ??= this.startBlock(node, inside, this.openBoxes[holderDepth]));
    const before = block.length;
    const length = block.count(text).length - before;
    block.text += this.lastText = text;
    block.lastNode = node;
    block.links += links;
    this.length += length;
    if ((inside & Inside.Link) !== 0) block.linkLength += length;
    if ((inside & Inside.Anchor) !== 0) block.anchorLength += length;
    if ((inside & Inside.Absolute) !== 0) block.absoluteLength += length;
    if ((inside & Inside.Bold) !== 0) block.boldLength += length;
    if ((inside & Inside.Italic) !== 0) block.italicLength += length;
  }

  private startsPhrase(text: string): boolean {
    return STARTS_PHRASE.test(text) && ENDS_PHRASE.test(this.lastText.slice(-1));
  }

  private startBlock(node: NodeId, inside: number, holder: Box): Block {
    const block = new Block(node, holder, (inside & Inside.Preformatted) !== 0, inside >> Inside.HeadingShift);
    block.imagesBefore = this.images - this.imagesAtBlock;
    block.rulesBefore = this.rules;
    block.column = this.column;
    this.imagesAtBlock = this.images;
    this.rules = 0;
    this.blocks.push(block);
    return block;
  }

  /** Gives each open element a box, and returns how many of the new ones are links. */
  private addBoxes(): number {
    const { open, openBoxes, boxes, block } = this;
    const first = this.blocks.length - (block === null ? 0 : 1);
    let links = 0;
    while (openBoxes.length < open.length) {
      const { node } = open[openBoxes.length];
      const name = node === ROOT ? Name.None : this.tree.nameId(node);
      const parent = node === ROOT ? null : openBoxes[openBoxes.length - 1];
      const tokens = node === ROOT ? [] : this.readTokens(node, name);
      const box = new Box(boxes.length, node, name, parent, first, block?.text.length ?? 0, tokens);
      boxes.push(box);
      openBoxes.push(box);
      if (name === Name.A) links++;
    }
    return links;
  }

  private readTokens(element: NodeId, tag: Name): Token[] {
    const { tree } = this;
    const tokens = [tag < TAG_TOKENS.length ? TAG_TOKENS[tag] : CUSTOM];
    if (tag >= TAG_TOKENS.length) addNameTokens(tree.names.spelling(tag), tokens);
    let mayHide = false;
    for (let at = tree.firstAttribute(element); at !== NONE; at = tree.nextAttribute(at)) {
      const name = tree.attributeNameId(at);
      const isNaming = name === Name.Class || name === ROLE || name === ITEMPROP || name === TEST_ID;
      // A heading's id is its own words, which say nothing of what it is for.
      if (isNaming || (name === Name.Id && !HEADINGS.has(tree.type(element)))) {
        addNameTokens(tree.attributeValue(at), tokens);
      } else mayHide ||= name === HIDDEN_ATTRIBUTE || name === Name.Style || name === ARIA_HIDDEN;
    }
    const hiding = mayHide ? this.hiding(element) : null;
    if (hiding !== null) tokens.push(hiding);
    return tokens;
  }
}

export function segment(tree: Tree): Layout {
  const { blocks, boxes, unseen } = new Segmenter(tree).run();
  return { blocks, boxes, unseen };
}
