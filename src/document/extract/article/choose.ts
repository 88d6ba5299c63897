/** From each block's score to the blocks that are kept. */
import { Name } from '../../../tree/known-names.js';
import { HINTS } from './hints.js';
import type { Box } from './layout.js';
import { sigmoid } from './network.js';
import type { Outline } from './outline.js';
import type { Token } from './tokens.js';

/** An element with more of the page's text than this is a wrapper, whatever its tag says. */
const MAX_ASIDE_SHARE = 0.4;
/** Where captions are more of the content than this, they are the content, as in a gallery or a shop. */
const MAX_CAPTION_SHARE = 0.25;
/** A copy that is this long is no coincidence, wherever it stands. */
const LONG_COPY = 1200;
const SHORT_COPY = 150;
/** A list or a table whose blocks are longer than this on average lays the page out. */
const MAX_ITEM_LENGTH = 400;

/** Moves each block's probability part of the way to the mean of the blocks with its key. */
function pool({ blocks }: Outline, probabilities: Float64Array, pull: number, key: (block: number) => number): void {
  const totals = new Map<number, { weight: number; content: number }>();
  const groups = blocks.map(({ length }, at) => {
    const own = key(at);
    if (own < 0) return null;
    let group = totals.get(own);
    if (group === undefined) totals.set(own, (group = { weight: 0, content: 0 }));
    group.weight += length + 5;
    group.content += (length + 5) * probabilities[at];
    return group;
  });
  groups.forEach((group, at) => {
    if (group !== null) probabilities[at] += pull * (group.content / group.weight - probabilities[at]);
  });
}

/** By box: the list or the table that is kept or dropped as a whole with it, or -1. */
function findWholes({ boxes, blocks, sections }: Outline): Int32Array {
  const wholes = new Int32Array(boxes.length).fill(-1);
  const isPlain = ({ first, end, length }: Box): boolean =>
    length < MAX_ITEM_LENGTH * (end - first) &&
    blocks[first].headingLevel === 0 &&
    sections.byBlock[first] === sections.byBlock[end - 1];
  const laysOut = new Uint8Array(boxes.length);
  for (const { name, index, parent, first, end } of boxes.toReversed()) {
    const isLargeCell = name === Name.Td && end - first > 2;
    if (parent !== null && (name === Name.Table || isLargeCell || laysOut[index] === 1)) laysOut[parent.index] = 1;
  }
  for (const box of boxes) {
    const { name, index, parent } = box;
    const isList = name === Name.Ul || name === Name.Ol || name === Name.Dl;
    const isWhole = (name === Name.Table || isList) && laysOut[index] === 0 && isPlain(box);
    const outer = parent === null ? -1 : wholes[parent.index];
    wholes[index] = outer < 0 && isWhole && !(isList && hasRichItems(box)) ? index : outer;
  }
  return wholes;
}

/** Items with pictures or buttons are cards or posts, of which only a part is content. */
function hasRichItems({ images, controls }: Box): boolean {
  return images + controls > 1;
}

function dropFurniture({ blocks, blockPlaces }: Outline, probabilities: Float64Array): void {
  const isIn = (at: number, hint: number): boolean => {
    const share = blockPlaces[at].hints[hint];
    return share > 0 && share < MAX_ASIDE_SHARE;
  };
  let [content, captions] = [0, 0];
  blocks.forEach(({ length }, at) => {
    content += length * probabilities[at];
    if (isIn(at, HINTS.caption)) captions += length * probabilities[at];
  });
  const dropsCaptions = captions < MAX_CAPTION_SHARE * content;
  for (let at = 0; at < blocks.length; at++) {
    if (isIn(at, HINTS.navTag) || (dropsCaptions && isIn(at, HINTS.caption))) probabilities[at] *= 0.1;
  }
}

/** Some pages carry their text once for each size of screen. A reference that repeats a paragraph keeps it. */
function dropCopies({ blocks, lengths }: Outline, probabilities: Float64Array): void {
  const firsts = new Map<Token, number>();
  for (let at = 0; at < blocks.length;) {
    const original = firsts.get(blocks[at].hash) ?? at;
    let run = 0;
    while (original + run < at && blocks[at + run]?.hash === blocks[original + run].hash) run++;
    const length = lengths.between(at, at + run);
    if (length >= (original + run >= at - 1 ? SHORT_COPY : LONG_COPY) && !blocks[at].isPreformatted) {
      probabilities.fill(0, at, at + run);
    }
    if (run === 0 && probabilities[at] > 0.35) firsts.set(blocks[at].hash, at);
    at += Math.max(1, run);
  }
}

/** The F1 that is to be expected is highest when a block is kept if its probability passes half of that F1. */
function findThreshold({ blocks }: Outline, probabilities: Float64Array): number {
  let threshold = 0;
  for (let round = 0; round < 5; round++) {
    let [expected, hits, kept] = [0, 0, 0];
    for (let at = 0; at < blocks.length; at++) {
      const { length } = blocks[at];
      expected += length * probabilities[at];
      if (probabilities[at] < threshold) continue;
      hits += length * probabilities[at];
      kept += length;
    }
    threshold = hits / (expected + kept + 1);
  }
  return threshold;
}

/** The indexes of the content's blocks, in order. */
export function chooseBlocks(outline: Outline, scores: readonly number[]): number[] {
  const { blocks, blockPlaces } = outline;
  const probabilities = Float64Array.from(scores, sigmoid);
  pool(outline, probabilities, 0.5, (at) => blockPlaces[at].path);
  dropFurniture(outline, probabilities);
  dropCopies(outline, probabilities);
  const wholes = findWholes(outline);
  pool(outline, probabilities, 1, (at) => wholes[blocks[at].holder.index]);
  const threshold = findThreshold(outline, probabilities);
  return [...blocks.keys()].filter((at) => probabilities[at] > threshold);
}
