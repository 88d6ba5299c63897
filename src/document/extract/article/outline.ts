/** What the shape of a page says about each of its boxes and blocks. */
import { Name } from '../../../tree/known-names.js';
import { HINT_BY_TOKEN, HINT_COUNT } from './hints.js';
import type { Block, Box, Layout } from './layout.js';
import { Sections } from './sections.js';
import { Sums } from './sums.js';
import { extendToken, type Token } from './tokens.js';

/** The lengths of the surroundings that a block is judged by: about a card, and about a section. */
export const SMALL_AREA = 200;
export const LARGE_AREA = 1200;

const NO_HINTS = new Float32Array(HINT_COUNT);

/** A box, with what it has from its ancestors and its siblings. */
export class Place {
  /** The nearest ancestor that has more blocks. */
  readonly group: Place;
  /** The outermost box that has the same blocks. */
  readonly top: Place;
  /** The nearest boxes of those lengths, this one included. */
  readonly smallArea: Place;
  readonly largeArea: Place;
  /** How many groups it is in. */
  readonly depth: number;
  /** Equal for boxes that the same tags and first class lead to. */
  readonly path: Token;
  /** For each hint, the share of the page's text in the nearest box that has it, or 0. */
  readonly hints: Float32Array;
  /** How many of its parent's children have its path. */
  alike: number = 1;
  /** The nearest box of several blocks that is one of three or more alike: a card, a post or a section. */
  record: Place | null = null;

  constructor(
    readonly box: Box,
    readonly parent: Place | null,
    pageLength: number,
  ) {
    const sharesBlocks = parent !== null && parent.box.first === box.first && parent.box.end === box.end;
    this.top = sharesBlocks ? parent.top : this;
    this.group = sharesBlocks ? parent.group : (parent ?? this);
    this.depth = parent === null ? 0 : parent.depth + (sharesBlocks ? 0 : 1);
    this.smallArea = parent === null || box.length >= SMALL_AREA ? this : parent.smallArea;
    this.largeArea = parent === null || box.length >= LARGE_AREA ? this : parent.largeArea;
    this.path = extendToken(extendToken(parent?.path ?? 1, box.name), box.tokens.length > 1 ? box.tokens[1] : 0);
    const inherited = parent?.hints ?? NO_HINTS;
    let hints = inherited;
    for (const token of box.name === Name.Body || box.name === Name.Html ? [] : box.tokens) {
      const hint = HINT_BY_TOKEN.get(token);
      if (hint === undefined) continue;
      if (hints === inherited) hints = inherited.slice();
      hints[hint] = box.length / pageLength;
    }
    this.hints = hints;
  }
}

/** How much of a block reads as running text. */
export function proseLength({ length, linkLength, stops, commas }: Block): number {
  const unlinked = length - linkLength;
  return unlinked < 50 ? 0 : stops + commas === 0 ? unlinked / 2 : unlinked;
}

export class Outline {
  readonly blocks: readonly Block[];
  readonly boxes: readonly Box[];
  /** By box. */
  readonly places: Place[] = [];
  /** By block: the innermost box that holds all of its text. */
  readonly blockPlaces: Place[];
  readonly sections: Sections;
  readonly lengths: Sums;
  readonly links: Sums;
  readonly prose: Sums;

  constructor({ blocks, boxes }: Layout) {
    this.blocks = blocks;
    this.boxes = boxes;
    this.lengths = new Sums(blocks.length, (at) => blocks[at].length);
    this.links = new Sums(blocks.length, (at) => blocks[at].linkLength);
    this.prose = new Sums(blocks.length, (at) => proseLength(blocks[at]));
    const { places } = this;
    const pageLength = Math.max(1, this.lengths.total);
    for (const box of boxes) places.push(new Place(box, box.parent && places[box.parent.index], pageLength));
    this.blockPlaces = blocks.map(({ holder }) => places[holder.index]);
    for (const place of places) {
      const { first, end, length, index } = place.box;
      const isInner = end === first + 1 && length === blocks[first].length && index > blocks[first].holder.index;
      if (isInner) this.blockPlaces[first] = place;
    }
    this.findRecords();
    this.sections = new Sections(blocks, this.blockPlaces);
  }

  private findRecords(): void {
    const counts = new Map<Token, number>();
    const key = ({ path, parent }: Place): Token => extendToken(path, parent?.box.index ?? 0);
    const tops = this.places.filter((place) => place.top === place);
    for (const place of tops) counts.set(key(place), (counts.get(key(place)) ?? 0) + 1);
    for (const place of this.places) {
      const { box, top } = place;
      place.alike = top === place ? (counts.get(key(place)) ?? 1) : top.alike;
      place.record =
        top === place && place.alike >= 3 && box.end > box.first + 1 ? place : (place.parent?.record ?? null);
    }
  }
}
