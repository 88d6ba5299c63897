/** A page as a list of text blocks, and the elements around them. */
import type { Name } from '../../tree/known-names.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import type { Markup } from './markup.js';
import { TextCounts } from './text-counts.js';
import type { WordHash } from './tokens.js';

/** The boxes that the same tags and first classes lead to, and the totals of their blocks. */
export class Path {
  blocks: number = 0;
  length: number = 0;
  linkLength: number = 0;
  /** The first of the latest run of siblings on this path. */
  eldest: Box | null = null;

  constructor(readonly index: number) {}
}

const NO_PATH = new Path(0);

/** An element that has text in it. `Outline` fills in what it has from its ancestors and its siblings. */
export class Box {
  /** Its blocks are those from `first` up to `end`. */
  end: number = 0;
  /** Its text is the layout's pieces from `firstPiece` up to this. */
  endPiece: number = 0;
  /** As `TextCounts` measures it. */
  length: number = 0;
  images: number = 0;
  controls: number = 0;
  /** The nearest ancestor that has more blocks. */
  group: Box = this;
  /** The outermost box that has the same blocks. */
  top: Box = this;
  /** The nearest boxes, this one included, that are about as long as a card and as a section. */
  smallArea: Box = this;
  largeArea: Box = this;
  /** How many groups it is in. */
  depth: number = 0;
  path: Path = NO_PATH;
  /** Equal for boxes whose markup, and that of all their ancestors, is the same. */
  signature: WordHash = 0;
  /** The hints of the box and its ancestors. */
  hints: number = 0;
  /** Those of them that are not on a wrapper of much of the page, as in `<div class="has-sidebar">`. */
  nearHints: number = 0;
  /** The first of its siblings that has its path, and how many do. */
  eldest: Box = this;
  alike: number = 0;
  /** The nearest box of several blocks that is one of three or more alike: a card, a post or a section. */
  record: Box | null = null;

  constructor(
    readonly index: number,
    readonly node: NodeId,
    readonly name: Name,
    readonly parent: Box | null,
    readonly markup: Markup,
    readonly first: number,
    readonly firstPiece: number,
  ) {}
}

/** The text between two edges of block elements: a paragraph, a heading, a list item or a cell. */
export class Block extends TextCounts {
  firstNode: NodeId = 0;
  lastNode: NodeId = 0;
  firstPiece: number = 0;
  endPiece: number = 0;
  isPreformatted: boolean = false;
  /** Whether it begins in MathML. */
  isFormula: boolean = false;
  /** From 1 to 6, or 0 outside a heading. */
  headingLevel: number = 0;
  linkLength: number = 0;
  /** In links to a place on the same page. */
  anchorLength: number = 0;
  /** In links that name a host. */
  absoluteLength: number = 0;
  boldLength: number = 0;
  italicLength: number = 0;
  links: number = 0;
  breaks: number = 0;
  /** How many cells have opened in its table row. */
  column: number = 0;
  /** Since the block before. */
  imagesBefore: number = 0;
  rulesBefore: number = 0;
  /** The innermost box that holds all of its text. */
  box: Box;

  constructor(
    pool: WordHash[],
    /** The nearest block element. */
    readonly holder: Box,
  ) {
    super(pool);
    this.box = holder;
  }
}

/** A piece of text is a text node's id, or one of these. */
export const enum Piece {
  Space = -1,
  /** A `<br>` outside preformatted text. */
  Break = -2,
  Newline = -3,
}

export interface Layout {
  readonly tree: Tree;
  readonly blocks: readonly Block[];
  /** In document order, so a parent comes before its children. The first is the whole page. */
  readonly boxes: readonly Box[];
  readonly markups: readonly Markup[];
  /** Most blocks are never read as strings, so they only point into this list. */
  readonly pieces: readonly number[];
  /** The texts that were given a space before them. */
  readonly spaced: ReadonlySet<NodeId>;
  /** Elements that are never content, in order. */
  readonly unread: readonly NodeId[];
  /** Elements that may mark up a date, in order. */
  readonly times: readonly NodeId[];
}
