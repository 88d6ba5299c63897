/** A page as a list of text blocks, and the elements around them. */
import type { Name } from '../../../tree/known-names.js';
import type { NodeId } from '../../../tree/records.js';
import { TextCounts } from './text-counts.js';
import type { Token } from './tokens.js';

/** An element that has text in it. */
export class Box {
  /** Its blocks are those from `first` up to `end`. */
  end: number = 0;
  /** As `TextCounts` measures it. */
  length: number = 0;
  images: number = 0;
  controls: number = 0;
  /** Of an inline element: where its text ends in that of its last block. */
  textEnd: number = 0;

  constructor(
    readonly index: number,
    readonly node: NodeId,
    readonly name: Name,
    readonly parent: Box | null,
    readonly first: number,
    /** Where its text starts in that of its first block. */
    readonly textStart: number,
    /** Its tag, and the words of its class, id and role. */
    readonly tokens: readonly Token[],
  ) {}
}

/** The text between two edges of block elements: a paragraph, a heading, a list item or a cell. */
export class Block extends TextCounts {
  /** With its white space as written, and `LINE_BREAK` for each `<br>`. */
  text: string = '';
  lastNode: NodeId = 0;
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

  constructor(
    readonly firstNode: NodeId,
    /** The nearest block element. */
    readonly holder: Box,
    readonly isPreformatted: boolean,
    /** From 1 to 6, or 0 outside a heading. */
    readonly headingLevel: number,
  ) {
    super();
  }
}

export const LINE_BREAK = '\u2028';

export interface Layout {
  readonly blocks: readonly Block[];
  /** In document order, so a parent comes before its children. The first is the whole page. */
  readonly boxes: readonly Box[];
  /** Elements that a reader doesn't see, in order. */
  readonly unseen: readonly NodeId[];
}
