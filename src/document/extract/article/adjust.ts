/** What the network can't see of a block by itself: that blocks belong together, and that some repeat others. */
import { Name } from '../../tree/known-names.js';
import { Hint } from './hints.js';
import type { Block, Box } from './layout.js';
import type { Outline } from './outline.js';
import { readDeclaredKind } from './page-kind.js';
import { Sums } from './sums.js';
import type { Survey } from './survey.js';
import { extendToken, type WordHash } from './tokens.js';

/** Where captions are more of the content than this, they are the content, as in a gallery or a shop. */
const MAX_CAPTION_SHARE = 0.25;
/** A copy that is this long is no coincidence, wherever it stands. A shorter one must follow its original at once. */
const LONG_COPY = 1200;
const SHORT_COPY = 150;
/** A list or a table whose blocks are longer than this on average lays the page out. */
const MAX_ITEM_LENGTH = 400;

/** The share of the content that a body holds, and the share of a pure body that is content. */
const BODY_SHARE = 0.75;
const BODY_PURITY = 0.6;
/** Bylines and sign-offs stand within this many letters of a body's ends. */
const BODY_EDGE = 150;
const BODY_ODDS = 3;

/** A block's weight in a mean. The constant gives a say to cells and items of a letter or two. */
function weigh({ length }: Block): number {
  return length + 5;
}

/** Blocks in the same markup tend to be of one kind, so each is drawn to the mean of them all. */
function poolPaths({ blocks, pathCount }: Outline, probabilities: number[]): void {
  const totals = new Float64Array(2 * pathCount);
  for (let at = 0; at < blocks.length; at++) {
    const slot = 2 * blocks[at].box.path.index;
    totals[slot] += weigh(blocks[at]) * probabilities[at];
    totals[slot + 1] += weigh(blocks[at]);
  }
  for (let at = 0; at < blocks.length; at++) {
    const slot = 2 * blocks[at].box.path.index;
    // Posts and cards stand or fall together. A byline may be marked up as the paragraphs after it are.
    const pull = blocks[at].box.record === null ? 0.5 : 0.9;
    probabilities[at] += pull * (totals[slot] / totals[slot + 1] - probabilities[at]);
  }
}

/** Whether a box is a list or a table of short entries. One with pictures, buttons or headings holds cards or posts. */
function isPlainList({ blocks, sections }: Outline, { name, first, end, length, images, controls }: Box): boolean {
  const isList = (name === Name.Ul || name === Name.Ol || name === Name.Dl) && images + controls <= 1;
  if ((!isList && name !== Name.Table) || length >= MAX_ITEM_LENGTH * (end - first)) return false;
  return blocks[first].headingLevel === 0 && sections.byBlock[first] === sections.byBlock[end - 1];
}

/** A list or a table is kept or dropped whole, since one with gaps would mislead. */
function poolLists(outline: Outline, probabilities: number[]): void {
  const { blocks, boxes } = outline;
  const laysOut = new Uint8Array(boxes.length);
  for (let at = boxes.length - 1; at > 0; at--) {
    const { name, parent, first, end } = boxes[at];
    const isPart = name === Name.Table || (name === Name.Td && end - first > 2) || laysOut[at] === 1;
    if (isPart && parent !== null) laysOut[parent.index] = 1;
  }
  let pooledTo = 0;
  for (const box of boxes) {
    if (box.first < pooledTo || laysOut[box.index] === 1 || !isPlainList(outline, box)) continue;
    let content = 0;
    let weight = 0;
    for (let at = box.first; at < box.end; at++) {
      content += weigh(blocks[at]) * probabilities[at];
      weight += weigh(blocks[at]);
    }
    probabilities.fill(content / weight, box.first, (pooledTo = box.end));
  }
}

export function isCaption({ box }: Block): boolean {
  return (box.nearHints & Hint.Caption) !== 0;
}

function dropCaptions({ blocks }: Outline, probabilities: number[]): void {
  let content = 0;
  let captions = 0;
  for (let at = 0; at < blocks.length; at++) {
    content += blocks[at].length * probabilities[at];
    if (isCaption(blocks[at])) captions += blocks[at].length * probabilities[at];
  }
  if (captions >= MAX_CAPTION_SHARE * content) return;
  for (let at = 0; at < blocks.length; at++) if (isCaption(blocks[at])) probabilities[at] *= 0.1;
}

/** Some pages carry their text once for each size of screen, in markup that tells the copies apart. */
function dropCopies({ blocks, lengths }: Outline, probabilities: number[]): void {
  const firsts = new Map<WordHash, number>();
  for (let at = 0; at < blocks.length;) {
    const original = firsts.get(blocks[at].hash) ?? at;
    let run = 0;
    while (original + run < at && at + run < blocks.length && blocks[at + run].hash === blocks[original + run].hash)
      run++;
    const length = lengths.between(at, at + run);
    const isInOtherMarkup = blocks[at].box.signature !== blocks[original].box.signature && !blocks[at].isPreformatted;
    if (isInOtherMarkup && length >= (original + run >= at - 1 ? SHORT_COPY : LONG_COPY)) {
      probabilities.fill(0, at, at + run);
    }
    if (run === 0 && probabilities[at] > 0.35) firsts.set(blocks[at].hash, at);
    at += Math.max(1, run);
  }
}

function multiplyOdds(probability: number, factor: number): number {
  return (probability * factor) / (probability * factor + 1 - probability);
}

/** Equal for blocks whose own element and its parent are marked up alike. */
function styleKey({ holder }: Block): number {
  return extendToken(holder.markup.index << 12, holder.parent?.markup.index ?? 0);
}

/** Whether a block is a paragraph, an item, a cell or code, with nothing to set it apart from text with these hints. */
function isBodyText({ holder, box, length, linkLength }: Block, hints: number): boolean {
  const isPlain = (box.nearHints & ~hints & ~(Hint.Body | Hint.List | Hint.Table | Hint.Quote | Hint.Post)) === 0;
  return isPlain && 2 * linkLength < length && (holder.name !== Name.Div || (box.nearHints & Hint.Table) !== 0);
}

/**
 * Where one box has most of the content, it is the body of a text. Its plain parts get the benefit of the doubt, and
 * what follows it after a gap and in another style is likely an appendage, such as teasers.
 */
function favourBody({ blocks, boxes }: Outline, probabilities: number[]): void {
  const content = new Sums();
  for (let at = 0; at < blocks.length; at++) content.add(blocks[at].length * probabilities[at]);
  const body = boxes.findLast((box) => box.end > box.first + 1 && content.within(box) > BODY_SHARE * content.total);
  if (body === undefined) return;
  const isPure = content.within(body) > BODY_PURITY * body.length;
  const styles = new Set<number>();
  for (let at = body.first, { hints } = body; at < body.end; at++) {
    if (probabilities[at] > 0.6) hints = blocks[at].box.hints;
    styles.add(styleKey(blocks[at]));
    const isInner = content.between(body.first, at) > BODY_EDGE && content.between(at + 1, body.end) > BODY_EDGE;
    if (isPure && isInner && isBodyText(blocks[at], hints))
      probabilities[at] = multiplyOdds(probabilities[at], BODY_ODDS);
  }
  for (
    let at = body.end, hasEnded = probabilities[at - 1] < 0.25 && !isCaption(blocks[at - 1]);
    at < blocks.length;
    at++
  ) {
    hasEnded ||= probabilities[at] < 0.25 && !isCaption(blocks[at]);
    if (hasEnded && !styles.has(styleKey(blocks[at])))
      probabilities[at] = multiplyOdds(probabilities[at], 1 / BODY_ODDS);
  }
}

/** Readers' comments are no part of an article, even where they are many times its length. */
function dropComments({ outline: { blocks }, subject: { headline, kind } }: Survey, probabilities: number[]): void {
  const hints = headline < 0 ? Hint.Comment : blocks[headline].box.hints;
  const declared = readDeclaredKind(kind);
  const isArticle = declared === 'article' || (declared === null && (hints & Hint.ArticleTag) !== 0);
  if (!isArticle || (hints & Hint.Comment) !== 0) return;
  for (let at = headline + 1, hasText = false; at < blocks.length; at++) {
    const { box, length } = blocks[at];
    if ((box.hints & Hint.Comment) === 0) hasText ||= probabilities[at] > 0.5 && length > 60;
    else if (hasText && ((box.record?.hints ?? 0) & Hint.Comment) !== 0) probabilities[at] *= 0.05;
  }
}

export function adjustProbabilities(survey: Survey, probabilities: number[]): void {
  const { outline } = survey;
  poolPaths(outline, probabilities);
  dropComments(survey, probabilities);
  favourBody(outline, probabilities);
  dropCaptions(outline, probabilities);
  dropCopies(outline, probabilities);
  poolLists(outline, probabilities);
}
