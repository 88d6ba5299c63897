/** What the shape of a page says about each of its boxes and blocks. */
import { type Block, type Box, type Layout, Path } from './layout.js';
import { Sections } from './sections.js';
import { Sums } from './sums.js';
import { extendToken, type WordHash } from './tokens.js';

const SMALL_AREA = 200;
const LARGE_AREA = 1200;
/** A box with more of the page's text than this may be a wrapper, whatever its name says. */
const MAX_NEAR_SHARE = 0.6;

/** How much of a block reads as running text. */
export function proseLength({ length, linkLength, stops, commas }: Block): number {
  const unlinked = length - linkLength;
  return unlinked < 50 ? 0 : stops + commas === 0 ? unlinked >> 1 : unlinked;
}

function inherit(box: Box, parent: Box, pageLength: number): void {
  const sharesBlocks = parent.first === box.first && parent.end === box.end;
  box.top = sharesBlocks ? parent.top : box;
  box.group = sharesBlocks ? parent.group : parent;
  box.depth = parent.depth + (sharesBlocks ? 0 : 1);
  box.smallArea = box.length >= SMALL_AREA ? box : parent.smallArea;
  box.largeArea = box.length >= LARGE_AREA ? box : parent.largeArea;
  box.signature = extendToken(parent.signature + 1, box.markup.index);
  box.hints = parent.hints | box.markup.hints;
  box.nearHints = parent.nearHints | (box.length < MAX_NEAR_SHARE * pageLength ? box.markup.hints : 0);
}

export class Outline {
  readonly blocks: readonly Block[];
  readonly boxes: readonly Box[];
  readonly sections: Sections;
  readonly lengths: Sums = new Sums();
  readonly links: Sums = new Sums();
  readonly prose: Sums = new Sums();
  private readonly paths: Map<WordHash, Path> = new Map();

  constructor({ blocks, boxes }: Layout) {
    this.blocks = blocks;
    this.boxes = boxes;
    for (const box of boxes) {
      if (box.parent !== null) inherit(box, box.parent, boxes[0].length);
      this.joinPath(box);
      const block = box.end === box.first + 1 ? blocks[box.first] : null;
      if (block !== null && box.length === block.length && box.index > block.box.index) block.box = box;
    }
    for (const box of boxes) {
      box.alike = box.top.eldest.alike;
      const isRecord = box.top === box && box.alike >= 3 && box.end > box.first + 1;
      box.record = isRecord ? box : (box.parent?.record ?? null);
    }
    for (const block of blocks) {
      const { path } = block.box;
      path.blocks++;
      path.length += block.length;
      path.linkLength += block.linkLength;
      this.lengths.add(block.length);
      this.links.add(block.linkLength);
      this.prose.add(proseLength(block));
    }
    this.sections = new Sections(blocks);
  }

  get pathCount(): number {
    return this.paths.size;
  }

  private joinPath(box: Box): void {
    const { parent, name } = box;
    const { pool, firstToken, endToken } = box.markup;
    const step = extendToken(name << 16, endToken > firstToken + 1 ? pool[firstToken + 1] : 0);
    const key = extendToken(step, parent === null ? -1 : parent.path.index);
    let path = this.paths.get(key);
    if (path === undefined) this.paths.set(key, (path = new Path(this.paths.size)));
    box.path = path;
    box.eldest = path.eldest = path.eldest !== null && path.eldest.parent === parent ? path.eldest : box;
    box.eldest.alike++;
  }
}
